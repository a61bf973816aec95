job "prepare" {
  type = "batch"

  group "prepare" {
    task "prepare" {
      driver = "raw_exec"

      config {
        command = "true"
      }
    }
  }
}
