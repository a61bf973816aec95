job "no-rolling-update" {
  update {
    max_parallel = 0
  }
  group "web" {
    task "main" {
      driver = "exec"
    }
  }
  group "rolled" {
    update {
      max_parallel = 1
    }
    task "main" {
      driver = "exec"
    }
  }
}
