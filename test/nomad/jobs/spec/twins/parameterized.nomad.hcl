job "parameterized" {
  type = "batch"
  parameterized {
    payload       = "required"
    meta_required = ["a"]
    meta_optional = ["b"]
  }
  group "web" {
    task "main" {
      driver = "docker"
      dispatch_payload {
        file = "input.json"
      }
    }
  }
}
