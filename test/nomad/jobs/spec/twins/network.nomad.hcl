job "network" {
  group "web" {
    network {
      mode     = "bridge"
      hostname = "shop"
      port "admin" {
        static = 9000
      }
      port "http" {
        to           = 8080
        host_network = "public"
      }
      port "metrics" {}
      dns {
        servers  = ["10.0.0.2"]
        searches = ["example.com"]
        options  = ["ndots:2"]
      }
      cni {
        args = { zone = "a" }
      }
    }
    task "main" {
      driver = "exec"
    }
  }
}
