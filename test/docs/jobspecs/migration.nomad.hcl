job "migration" {
  type = "batch"

  task "migrate" {
    driver = "raw_exec"

    config {
      command = "true"
    }
  }
}
