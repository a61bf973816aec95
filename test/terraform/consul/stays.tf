# What Terraform keeps after the move.

data "consul_datacenters" "all" {}

resource "terraform_data" "release" {
  input = "1.0"
}

resource "consul_peering_token" "for_dc1" {
  provider  = consul.west
  peer_name = "dc1"
}

resource "consul_keys" "west" {
  provider = consul.west
  key {
    path  = "shop/currency"
    value = "USD"
  }
}
