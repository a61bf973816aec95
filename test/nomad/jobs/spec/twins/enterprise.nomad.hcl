job "enterprise" {
  multiregion {
    strategy {
      max_parallel = 1
      on_failure   = "fail_all"
    }
    region "north" {
      count       = 2
      datacenters = ["a"]
      node_pool   = "big"
      meta {
        home = "yes"
      }
    }
  }
  group "web" {
    task "main" {
      driver = "docker"
      resources {
        cores = 2
        numa {
          affinity = "require"
          devices  = ["gpu"]
        }
      }
      schedule {
        cron {
          start    = "0 30 9 * * MON-FRI *"
          end      = "0 16"
          timezone = "Europe/Oslo"
        }
      }
      vault {
        cluster   = "second"
        namespace = "retail"
      }
      consul {
        cluster   = "second"
        namespace = "retail"
      }
      service {
        name    = "shop"
        cluster = "second"
      }
    }
  }
}
