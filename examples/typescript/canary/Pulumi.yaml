name: canary
description: A canary, a smoke test and the promotion in one update
runtime: nodejs
plugins:
  providers:
    - name: nomad
      path: ../../../dist/bin
    - name: consul
      path: ../../../dist/bin
