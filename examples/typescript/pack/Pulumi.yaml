name: pack
description: A Nomad Pack of two jobs
runtime: nodejs
plugins:
  providers:
    - name: nomad
      path: ../../../dist/bin
    - name: consul
      path: ../../../dist/bin
