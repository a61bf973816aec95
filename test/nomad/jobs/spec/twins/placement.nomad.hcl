job "placement" {
  constraint {
    attribute = "${attr.kernel.name}"
    value     = "linux"
  }
  affinity {
    attribute = "${node.class}"
    value     = "big"
  }
  spread {
    attribute = "${meta.rack}"
  }
  group "web" {
    constraint {
      attribute = "${attr.cpu.numcores}"
      operator  = ">="
      value     = "4"
    }
    affinity {
      attribute = "${meta.zone}"
      operator  = "regexp"
      value     = "^old"
      weight    = -30
    }
    spread {
      attribute = "${node.datacenter}"
      weight    = 80
      target "a" {
        percent = 70
      }
      target "b" {
        percent = 30
      }
    }
    task "main" {
      driver = "docker"
      constraint {
        attribute = "${meta.gpu}"
        operator  = "is_set"
      }
      affinity {
        attribute = "${meta.disk}"
        value     = "ssd"
      }
    }
  }
}
