job "scaling" {
  group "web" {
    count = 2
    scaling {
      min     = 0
      max     = 9
      enabled = false
      policy {
        cooldown = "1m"
        check "load" {
          query = "avg_cpu"
          strategy "target-value" {
            target = 0.7
          }
        }
      }
    }
    task "main" {
      driver = "exec"
    }
  }
}
