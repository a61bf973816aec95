job "task" {
  group "web" {
    task "main" {
      driver         = "docker"
      user           = "www"
      leader         = true
      kind           = "custom"
      kill_signal    = "SIGINT"
      kill_timeout   = "7s"
      shutdown_delay = "2s"
      env {
        LOG   = "debug"
        EMPTY = ""
      }
      meta {
        role = "web"
      }
      config {
        image = "shop:1"
        args  = ["-p", 80]
        init  = false
        labels {
          team = "retail"
        }
        logging {
          type = "syslog"
          config {
            tag = "shop"
          }
        }
        mount {
          target = "/a"
          volume_options {
            labels {
              kept = "yes"
            }
          }
        }
        mount {
          target = "/b"
        }
      }
      logs {
        max_files     = 3
        max_file_size = 4
        disabled      = true
      }
      action "flush" {
        command = "/bin/flush"
        args    = ["-all"]
      }
    }
    task "init" {
      driver = "exec"
      lifecycle {
        hook    = "prestart"
        sidecar = true
      }
    }
  }
}
