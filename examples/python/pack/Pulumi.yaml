name: pack
description: A Nomad Pack of two jobs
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
