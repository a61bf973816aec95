variable "db" {}

job "web" {
  group "web" {
    count = 2

    network {
      port "http" {}
    }

    update {
      min_healthy_time  = "2s"
      progress_deadline = "0s"
      auto_revert       = true
    }

    restart {
      attempts = 0
    }

    task "server" {
      driver = "raw_exec"

      env {
        DB = var.db
      }

      config {
        command = "sh"
        args    = ["-c", "[ $DB = db-1 ] && exec sleep 86400; echo cannot connect to $DB >&2; exit 7"]
      }
    }
  }
}
