job "nomad-services" {
  group "web" {
    network {
      port "http" {
        static           = 80
        ignore_collision = true
      }
    }
    task "main" {
      driver = "docker"
      service {
        name     = "shop"
        provider = "nomad"
        port     = "http"
        check {
          type     = "tcp"
          interval = "10s"
          timeout  = "2s"
        }
      }
    }
  }
}
