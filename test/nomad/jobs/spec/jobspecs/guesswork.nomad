# Steppe refuses a path that needs formatdate(), which the Nomad CLI can evaluate.
job "guesswork" {
  meta = { year = basename(formatdate("YYYY", "2030-01-02T15:04:05Z")) }

  group "web" {
    task "main" {
      driver = "exec"
    }
  }
}
