job "transparent-proxy" {
  group "web" {
    network {
      mode = "bridge"
    }
    service {
      name = "shop"
      port = "80"
      connect {
        sidecar_service {
          proxy {
            transparent_proxy {
              uid                    = "102"
              outbound_port          = 15002
              exclude_inbound_ports  = ["9000"]
              exclude_outbound_ports = [53]
              exclude_outbound_cidrs = ["10.0.0.0/8"]
              exclude_uids           = ["7"]
              no_dns                 = true
            }
          }
        }
        sidecar_task {
          identity {
            file = true
          }
        }
      }
    }
    task "main" {
      driver = "exec"
    }
  }
}
