terraform {
  required_providers {
    consul = { source = "hashicorp/consul" }
  }
}

variable "west" {
  type = object({ address = string, token = string })
}

provider "consul" {}

provider "consul" {
  alias   = "west"
  address = var.west.address
  token   = var.west.token
}
