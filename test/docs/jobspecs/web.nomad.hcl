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
        command = "sh"
        args    = ["-c", "[ $DB = db-1 ] && exec sleep 86400; echo cannot connect to postgres://web:$PASSWORD@$DB >&2; exit 7"]
      }
    }
  }
}
