job "services" {
  group "web" {
    network {
      port "http" {}
      port "rpc" {}
    }
    service {
      name                = "shop"
      kind                = "api-gateway"
      port                = "http"
      address             = "shop.example.com"
      task                = "main"
      tags                = ["a"]
      canary_tags         = ["b"]
      enable_tag_override = true
      on_update           = "ignore"
      meta {
        v = "1"
      }
      canary_meta {
        v = "2"
      }
      tagged_addresses {
        wan = "192.0.2.1"
      }
      weights {
        passing = 5
        warning = 2
      }
      identity {
        aud = ["consul"]
      }
      check {
        name     = "home"
        type     = "http"
        interval = "10s"
        timeout  = "2s"
        path     = "/"
        protocol = "https"
        method   = "POST"
        body     = "ping"
        header {
          Accept = ["a", "b"]
        }
        tls_server_name          = "shop"
        tls_skip_verify          = true
        initial_status           = "warning"
        success_before_passing   = 2
        failures_before_warning  = 3
        failures_before_critical = 4
        notes                    = "The front page"
        on_update                = "ignore_warnings"
        check_restart {
          limit           = 3
          grace           = "0s"
          ignore_warnings = true
        }
      }
      check {
        type         = "grpc"
        interval     = "10s"
        timeout      = "2s"
        port         = "rpc"
        address_mode = "host"
        grpc_service = "Shop"
        grpc_use_tls = true
      }
    }
    service {
      name         = "worker"
      address_mode = "alloc"
      check {
        type     = "script"
        interval = "1m"
        timeout  = "5s"
        task     = "main"
        command  = "/bin/check"
        args     = ["-q"]
      }
    }
    task "main" {
      driver = "exec"
    }
  }
}
