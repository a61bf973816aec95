job "system" {
  type = "system"
  update {
    max_parallel = 3
    stagger      = "1m"
  }
  group "web" {
    task "main" {
      driver = "exec"
    }
  }
}
