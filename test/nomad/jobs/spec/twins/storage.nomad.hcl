job "storage" {
  group "web" {
    ephemeral_disk {
      size    = 500
      sticky  = true
      migrate = true
    }
    volume "cache" {
      type   = "host"
      source = "cache"
      sticky = true
    }
    volume "data" {
      type            = "csi"
      source          = "db"
      read_only       = true
      per_alloc       = true
      access_mode     = "single-node-reader-only"
      attachment_mode = "file-system"
      mount_options {
        fs_type     = "ext4"
        mount_flags = ["noatime"]
      }
    }
    task "main" {
      driver = "docker"
      volume_mount {
        volume           = "data"
        destination      = "/data"
        read_only        = true
        propagation_mode = "host-to-task"
        selinux_label    = "Z"
      }
      volume_mount {
        volume      = "cache"
        destination = "/cache"
      }
      csi_plugin {
        id                     = "nfs"
        type                   = "node"
        mount_dir              = "/plugin"
        stage_publish_base_dir = "/local/stage"
        health_timeout         = "1m"
      }
    }
  }
}
