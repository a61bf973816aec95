variable "greeting" {
  type = string
}

job "greeter" {
  update {
    min_healthy_time = "1s"
  }

  group "greeter" {
    task "greet" {
      driver = "raw_exec"

      env {
        GREETING = var.greeting
      }

      config {
        command = "sh"
        args    = ["-c", "echo $GREETING; exec sleep 3600"]
      }
    }
  }
}
