job "inheritance" {
  update {
    max_parallel = 4
    canary       = 2
    auto_revert  = true
  }
  migrate {
    max_parallel = 3
  }
  reschedule {
    delay = "1m"
  }
  vault {
    role = "job"
  }
  secret "job" {
    provider = "nomad"
    path     = "job"
  }
  group "web" {
    update {
      canary      = 0
      auto_revert = false
    }
    vault {
      env = false
    }
    secret "group" {
      provider = "nomad"
      path     = "group"
    }
    network {
      port "http" {}
    }
    service {
      port = "http"
      check_restart {
        limit = 3
        grace = "1m"
      }
      check {
        type     = "tcp"
        interval = "5s"
        timeout  = "1s"
        check_restart {
          limit = 5
        }
      }
    }
    task "main" {
      driver = "exec"
    }
    task "own" {
      driver = "exec"
      vault {}
    }
  }
  group "plain" {
    task "main" {
      driver = "exec"
      secret "task" {
        provider = "nomad"
        path     = "task"
      }
    }
  }
}
