job "task-scaling" {
  group "web" {
    task "main" {
      driver = "docker"
      scaling "cpu" {
        min     = 100
        max     = 900
        enabled = false
        policy {
          cooldown = "1m"
        }
      }
      scaling "mem" {
        min = 0
        max = 2048
      }
    }
  }
}
