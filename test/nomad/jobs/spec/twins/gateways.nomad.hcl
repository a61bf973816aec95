job "gateways" {
  group "edge" {
    network {
      mode = "host"
      port "in" {}
      port "out" {}
      port "wan" {}
    }
    service {
      name = "in"
      port = "in"
      connect {
        gateway {
          proxy {
            connect_timeout                     = "2s"
            envoy_gateway_bind_tagged_addresses = true
            envoy_gateway_no_default_bind       = true
            envoy_dns_discovery_type            = "LOGICAL_DNS"
            envoy_gateway_bind_addresses "lan" {
              address = "0.0.0.0"
              port    = 8080
            }
            config {
              protocol = "http"
            }
          }
          ingress {
            tls {
              enabled         = true
              tls_min_version = "TLSv1_2"
              tls_max_version = "TLSv1_3"
              cipher_suites   = ["TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256"]
              sds {
                cluster_name  = "sds"
                cert_resource = "all"
              }
            }
            listener {
              port     = 8080
              protocol = "http"
              service {
                name                    = "pages"
                hosts                   = ["example.com"]
                max_connections         = 0
                max_pending_requests    = 2
                max_concurrent_requests = 3
                tls {
                  sds {
                    cluster_name  = "sds"
                    cert_resource = "pages"
                  }
                }
                request_headers {
                  add {
                    a = "1"
                  }
                  set {
                    b = "2"
                  }
                }
                response_headers {
                  remove = ["c"]
                }
              }
            }
            listener {
              port = 8081
              service {
                name = "db"
              }
            }
          }
        }
      }
    }
    service {
      name = "out"
      port = "out"
      connect {
        gateway {
          terminating {
            service {
              name      = "billing"
              ca_file   = "/ca.pem"
              cert_file = "/cert.pem"
              key_file  = "/key.pem"
              sni       = "billing.example.com"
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
  }
}
