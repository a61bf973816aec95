name: nodes
description: A web service that stays up while its Nomad client is replaced
runtime: nodejs
plugins:
  providers:
    - name: nomad
      path: ../../../dist/bin
    - name: consul
      path: ../../../dist/bin
