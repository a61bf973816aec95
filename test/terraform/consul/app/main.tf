terraform {
  required_providers {
    consul = { source = "hashicorp/consul" }
  }
}

variable "name" {}
variable "node" {}

resource "consul_acl_policy" "read" {
  name  = "read-${var.name}"
  rules = "key_prefix \"${var.name}/\" { policy = \"read\" }"
}

resource "consul_acl_token" "app" {
  description = var.name
  policies    = [consul_acl_policy.read.name]
}

resource "consul_service" "instance" {
  count      = 2
  name       = var.name
  service_id = "${var.name}-${count.index}"
  node       = var.node
  port       = 8000 + count.index
  tags       = ["b", "a"]
  meta       = { tier = "front" }
  weights    = { passing = 3 }
  check {
    check_id = "${var.name}-${count.index}"
    name     = "http"
    http     = "http://192.0.2.10/health"
    interval = "1m0s"
    timeout  = "2s"
    header {
      name  = "Accept"
      value = ["text/plain"]
    }
  }
}

resource "consul_keys" "config" {
  key {
    path   = "${var.name}/nginx.conf"
    value  = templatefile("${path.module}/nginx.conf.tftpl", { name = var.name, ports = consul_service.instance[*].port })
    delete = true
  }
}
