job "resources" {
  group "web" {
    task "main" {
      driver = "docker"
      resources {
        cpu        = 250
        memory     = 64
        memory_max = 128
        secrets    = 2
        network {
          mbits = 10
          port "old" {}
        }
        device "nvidia/gpu" {
          count = 2
          constraint {
            attribute = "${device.attr.memory}"
            operator  = ">"
            value     = "2 GiB"
          }
          affinity {
            attribute = "${device.model}"
            value     = "T4"
          }
        }
        device "fpga" {}
      }
    }
    task "pinned" {
      driver = "exec"
      resources {
        cores = 2
      }
    }
  }
}
