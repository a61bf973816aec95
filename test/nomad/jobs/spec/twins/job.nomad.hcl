job "job" {
  name        = "The shop"
  namespace   = "retail"
  region      = "north"
  datacenters = ["a", "b*"]
  node_pool   = "all"
  priority    = 70
  all_at_once = true
  meta {
    owner = "Zoë"
  }
  ui {
    description = "Sells things"
    link {
      label = "Runbook"
      url   = "https://example.com/runbook"
    }
  }
  group "web" {
    task "main" {
      driver = "exec"
    }
  }
}
