name: bootstrap
description: A new cluster, from its first token to its first job, in one update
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
