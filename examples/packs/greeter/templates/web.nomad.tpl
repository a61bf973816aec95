job [[ meta "pack.name" . | quote ]] {
  group "web" {
    count = [[ var "count" . ]]

    update {
      max_parallel     = [[ var "count" . ]]
      min_healthy_time = "1s"
    }

    network {
      port "http" {}
    }

    service {
      name     = [[ meta "pack.name" . | quote ]]
      provider = "nomad"
      port     = "http"

      check {
        type     = "http"
        path     = "/"
        interval = "1s"
        timeout  = "1s"
      }
    }

    task "server" {
      driver = "raw_exec"

      config {
        command = "python3"
        args    = ["-m", "http.server", "-d", "local", "-b", "${NOMAD_IP_http}", "${NOMAD_PORT_http}"]
      }

      template {
        destination = "local/index.html"
        data        = [[ var "greeting" . | quote ]]
      }

      [[ template "resources" . ]]
    }
  }
}
