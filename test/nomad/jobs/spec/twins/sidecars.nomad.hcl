job "sidecars" {
  group "web" {
    network {
      mode = "bridge"
      port "proxy" {}
      port "health" {}
    }
    volume "certs" {
      type   = "host"
      source = "certs"
    }
    service {
      name = "plain"
      port = "80"
      connect {
        sidecar_service {}
      }
    }
    service {
      name = "native"
      port = "81"
      task = "main"
      connect {
        native = true
      }
    }
    service {
      name = "tuned"
      port = "82"
      connect {
        sidecar_service {
          port = "proxy"
          tags = ["mesh"]
          meta {
            v = "1"
          }
          disable_default_tcp_check = true
          proxy {
            local_service_address = "127.0.0.2"
            local_service_port    = 83
            config {
              protocol = "http"
            }
            expose {
              path {
                path            = "/health"
                protocol        = "http2"
                local_path_port = 84
                listener_port   = "health"
              }
            }
            upstreams {
              destination_name      = "db"
              destination_namespace = "data"
              destination_partition = "retail"
              destination_type      = "service"
              datacenter            = "south"
              local_bind_address    = "127.0.0.3"
              local_bind_port       = 5432
              mesh_gateway {
                mode = "local"
              }
              config {
                limits {
                  max_connections = 5
                }
              }
            }
            upstreams {
              destination_name       = "cache"
              destination_peer       = "other"
              local_bind_socket_path = "/alloc/cache.sock"
              local_bind_socket_mode = "0600"
            }
          }
        }
        sidecar_task {
          name           = "envoy"
          driver         = "podman"
          user           = "envoy"
          kill_signal    = "SIGINT"
          kill_timeout   = "9s"
          shutdown_delay = "1s"
          config {
            image = "envoy:1"
          }
          env {
            A = "1"
          }
          meta {
            b = "2"
          }
          resources {
            cpu = 50
          }
          logs {
            max_files = 1
          }
          volume_mount {
            volume      = "certs"
            destination = "/certs"
          }
          identity {
            env = true
          }
          identity {
            name = "mesh"
            aud  = ["mesh"]
          }
        }
      }
    }
    task "main" {
      driver = "exec"
    }
  }
}
