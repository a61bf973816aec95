job "api" {
  task "server" {
    driver = "raw_exec"

    config {
      command = "sleep"
      args    = ["86400"]
    }
  }
}
