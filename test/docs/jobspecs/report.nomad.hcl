job "report" {
  type = "batch"

  parameterized {
    meta_required = ["month"]
  }

  task "report" {
    driver = "raw_exec"

    config {
      command = "true"
    }
  }
}
