job "sysbatch" {
  type = "sysbatch"
  periodic {
    cron = "@yearly"
  }
  group "web" {
    task "main" {
      driver = "exec"
    }
  }
}
