job "reads-a-file" {
  namespace = "retail"

  meta {
    run = uuidv4()
  }

  group "web" {
    task "main" {
      driver = "exec"

      template {
        data        = file("greeting.txt")
        destination = "local/greeting"
      }
    }
  }
}
