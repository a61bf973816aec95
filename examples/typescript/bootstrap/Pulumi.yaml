name: bootstrap
description: A new cluster, from its first token to its first job, in one update
runtime: nodejs
plugins:
  providers:
    - name: nomad
      path: ../../../dist/bin
    - name: consul
      path: ../../../dist/bin
