[[ if var "check_schedule" . -]]
job "[[ meta "pack.name" . ]]-check" {
  type = "batch"

  periodic {
    crons = [[ var "check_schedule" . | toStringList ]]
  }

  group "check" {
    task "fetch" {
      driver = "raw_exec"

      config {
        command = "python3"
        args    = ["-c", "import os, urllib.request; urllib.request.urlopen(os.environ['URL'])"]
      }

      template {
        destination = "local/env"
        env         = true
        data        = <<-EOF
          {{ range nomadService [[ meta "pack.name" . | quote ]] }}URL=http://{{ .Address }}:{{ .Port }}
          {{ end }}
        EOF
      }

      [[ template "resources" . ]]
    }
  }
}
[[ end -]]
