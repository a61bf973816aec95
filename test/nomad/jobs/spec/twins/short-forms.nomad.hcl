job "short-forms" {
  constraint {
    distinct_hosts = true
  }
  constraint {
    distinct_property = "${meta.rack}"
    value             = "2"
  }
  group "web" {
    constraint {
      distinct_hosts = false
    }
    scaling {
      max = 3
    }
    network {
      port "b" {}
      port "a" {
        static = 80
      }
    }
    task "main" {
      driver = "docker"
      identity {
        name = "default"
        env  = true
      }
      kill_timeout = "90s"
    }
  }
}
