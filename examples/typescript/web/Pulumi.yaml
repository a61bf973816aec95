name: web
description: A web service whose page comes from Consul keys and a Nomad variable
runtime: nodejs
plugins:
  providers:
    - name: nomad
      path: ../../../dist/bin
    - name: consul
      path: ../../../dist/bin
