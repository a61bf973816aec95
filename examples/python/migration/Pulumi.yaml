name: migration
description: A database migration that gates a web service with canaries
runtime:
  name: python
  options:
    virtualenv: venv
plugins:
  providers:
    - name: nomad
      path: ../../../dist/bin
    - name: consul
      path: ../../../dist/bin
