job "bridged-mesh" {
  group "web" {
    network {
      mode = "bridge"
      port "wan" {}
    }
    service {
      name = "shop"
      port = "80"
      check {
        type     = "http"
        path     = "/"
        interval = "5s"
        timeout  = "1s"
        expose   = true
      }
      connect {
        sidecar_service {}
      }
    }
    service {
      name = "door"
      connect {
        gateway {
          ingress {
            listener {
              port = 8080
              service {
                name = "db"
              }
            }
          }
        }
      }
    }
    service {
      name = "exit"
      connect {
        gateway {
          terminating {
            service {
              name = "mail"
            }
          }
        }
      }
    }
    service {
      name = "across"
      port = "wan"
      connect {
        gateway {
          mesh {}
        }
      }
    }
    task "main" {
      driver = "exec"
    }
  }
}
