job "empty-blocks" {
  type = "batch"
  parameterized {
    meta_optional = []
    meta_required = []
  }
  ui {}
  group "web" {
    consul {}
    disconnect {}
    ephemeral_disk {}
    scaling {
      max = 1
      policy {}
    }
    network {
      dns {
        servers  = []
        searches = []
        options  = []
      }
    }
    volume "a" {
      type            = "csi"
      source          = "a"
      access_mode     = "single-node-writer"
      attachment_mode = "file-system"
      mount_options {
        mount_flags = []
      }
    }
    task "main" {
      driver = "docker"
      config {
        args = []
        labels {}
      }
      vault {}
      identity {}
      identity {
        name = "a"
        aud  = []
      }
      artifact {
        source      = "https://example.com"
        destination = ""
      }
      action "a" {
        command = "a"
        args    = []
      }
      resources {}
      logs {}
      restart {}
      template {
        data        = "a"
        destination = "b"
        wait {}
      }
      service {
        name = "a"
        weights {}
      }
    }
  }
}
