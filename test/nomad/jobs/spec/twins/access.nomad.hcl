job "access" {
  group "web" {
    consul {
      partition = "retail"
    }
    task "main" {
      driver = "docker"
      identity {
        env  = true
        file = true
      }
      identity {
        name          = "cloud"
        aud           = ["sts"]
        file          = true
        filepath      = "local/token"
        ttl           = "1h"
        change_mode   = "signal"
        change_signal = "SIGHUP"
        service_name  = "shop"
      }
      vault {
        role                   = "shop"
        env                    = false
        disable_file           = true
        change_mode            = "signal"
        change_signal          = "SIGUSR2"
        allow_token_expiration = true
      }
      consul {
        partition = "retail"
      }
      service {
        name = "shop"
      }
      secret "db" {
        provider = "vault"
        path     = "kv/db"
        config {
          engine = "kv_v2"
        }
      }
      secret "key" {
        provider = "aws"
        path     = "key"
        env {
          REGION = "north"
        }
      }
    }
  }
}
