variable "workers" {
  type = number
}

variable "queues" {
  type = list(string)
}

variable "api_key" {}

job "worker" {
  group "worker" {
    count = var.workers

    task "work" {
      driver = "raw_exec"

      env {
        QUEUES  = join(",", var.queues)
        API_KEY = var.api_key
      }

      config {
        command = "sleep"
        args    = ["86400"]
      }
    }
  }
}
