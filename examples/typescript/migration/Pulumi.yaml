name: migration
description: A database migration that gates a web service with canaries
runtime: nodejs
plugins:
  providers:
    - name: nomad
      path: ../../../dist/bin
    - name: consul
      path: ../../../dist/bin
