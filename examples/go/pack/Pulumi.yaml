name: pack
description: A Nomad Pack of two jobs
runtime: go
