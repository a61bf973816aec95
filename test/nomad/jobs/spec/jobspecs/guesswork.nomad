# Steppe refuses a file function that depends on an iterator inside try(), which the Nomad CLI can evaluate.
job "guesswork" {
  meta = { for name in ["greeting"] : name => try(file("nested/${name}.txt"), "none") }

  group "web" {
    task "main" {
      driver = "exec"
    }
  }
}
