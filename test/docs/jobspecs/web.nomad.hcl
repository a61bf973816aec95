variable "db" {}

job "web" {
  group "web" {
    count = 2

    network {
      port "http" {}
    }

    update {
      min_healthy_time = "2s"
      auto_revert      = true
    }

    restart {
      attempts = 0
    }

    task "server" {
      driver = "raw_exec"

      env {
        DB = var.db
      }

      template {
        destination = "secrets/env"
        env         = true
        data        = "PASSWORD={{ with nomadVar \"nomad/jobs/web\" }}{{ .password }}{{ end }}"
      }

      config {
        command = "sleep"
        args    = ["86400"]
      }
    }
  }
}
