job "files" {
  group "web" {
    task "main" {
      driver = "docker"
      artifact {
        source = "https://example.com/a.zip"
      }
      artifact {
        source      = "https://example.com/b"
        destination = "local/"
        mode        = "file"
        insecure    = true
        chown       = true
        options {
          archive = "false"
        }
        headers {
          Accept = "*/*"
        }
      }
      template {
        data                 = "A=[[ .a ]]\n"
        destination          = "local/env"
        change_mode          = "signal"
        change_signal        = "SIGUSR1"
        splay                = "0s"
        perms                = "600"
        uid                  = 0
        gid                  = 0
        left_delimiter       = "[["
        right_delimiter      = "]]"
        error_on_missing_key = true
        wait {
          min = "0s"
          max = "4s"
        }
      }
      template {
        source      = "local/b"
        destination = "local/c"
        change_mode = "script"
        change_script {
          command       = "/bin/reload"
          args          = ["now"]
          timeout       = "9s"
          fail_on_error = true
        }
      }
      template {
        data        = "d"
        destination = "local/d"
        change_mode = "script"
        change_script {
          command = "/bin/reload"
        }
      }
      template {
        data        = "e"
        destination = "local/e"
        env         = true
        once        = true
      }
    }
  }
}
