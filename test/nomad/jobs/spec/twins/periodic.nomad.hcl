job "periodic" {
  type = "batch"
  periodic {
    crons            = ["@daily", "0 12 * * *"]
    time_zone        = "Europe/Oslo"
    prohibit_overlap = true
    enabled          = false
  }
  group "web" {
    restart {
      attempts = 2
    }
    reschedule {
      attempts = 0
    }
    task "main" {
      driver = "exec"
    }
  }
}
