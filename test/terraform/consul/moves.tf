# Every type that runs on Consul's community edition.

variable "pin" {
  default   = "made-up-pin"
  sensitive = true
}

module "app" {
  source   = "./app"
  for_each = toset(["cart", "till"])
  name     = each.key
  node     = consul_node.db.name
}

resource "consul_acl_auth_method" "jwt" {
  name          = "ci"
  type          = "jwt"
  max_token_ttl = "90s"
  config_json   = jsonencode({ JWTValidationPubKeys = [file("${path.module}/public.pem")], ClaimMappings = { sub = "name" } })
}

resource "consul_acl_binding_rule" "ci" {
  auth_method = consul_acl_auth_method.jwt.name
  bind_type   = "service"
  bind_name   = "$${value.name}"
}

resource "consul_acl_policy" "ops" {
  for_each    = { "it's \"a\"" = "a", "$${b}" = "b" }
  name        = "ops-${each.value}"
  rules       = "operator = \"read\""
  datacenters = ["dc1"]
}

resource "consul_acl_role" "by_name" {
  name     = "by-name"
  policies = [for policy in consul_acl_policy.ops : policy.name]
  service_identities {
    service_name = "cart"
  }
}

resource "consul_acl_role" "attached" {
  name = "attached"
  lifecycle {
    ignore_changes = [policies]
  }
}

resource "consul_acl_role_policy_attachment" "ops" {
  role_id = consul_acl_role.attached.id
  policy  = consul_acl_policy.ops["$${b}"].name
}

resource "consul_acl_token" "mixed" {
  description = "mixed"
  policies    = [consul_acl_policy.ops["it's \"a\""].name]
  node_identities {
    node_name  = "db-1"
    datacenter = "dc1"
  }
  lifecycle {
    ignore_changes = [policies, roles]
  }
}

resource "consul_acl_token_policy_attachment" "ops" {
  token_id = consul_acl_token.mixed.id
  policy   = consul_acl_policy.ops["$${b}"].name
}

resource "consul_acl_token_role_attachment" "ops" {
  token_id   = consul_acl_token.mixed.id
  role       = consul_acl_role.by_name.name
  depends_on = [consul_acl_token_policy_attachment.ops]
}

resource "consul_agent_service" "local" {
  name    = "local"
  address = "192.0.2.20"
  port    = 80
}

resource "consul_autopilot_config" "this" {
  max_trailing_logs = 500
}

resource "consul_node" "db" {
  name    = "db-1"
  address = "192.0.2.10"
  meta    = { rack = "r1" }
}

resource "consul_catalog_entry" "old" {
  node    = "old-1"
  address = "192.0.2.11"
  service {
    name = "ledger"
    port = 5432
  }
}

resource "consul_service" "beside" {
  name = "beside"
  node = consul_catalog_entry.old.node
}

resource "consul_certificate_authority" "this" {
  connect_provider = "consul"
  config_json      = jsonencode({ LeafCertTTL = "48h", IntermediateCertTTL = "8760h" })
}

resource "consul_config_entry" "proxy" {
  kind        = "proxy-defaults"
  name        = "global"
  config_json = jsonencode({ Config = { protocol = "http" } })
}

resource "consul_config_entry_service_defaults" "cart" {
  name     = "cart"
  protocol = "http"
  expose {}
  mesh_gateway {
    mode = "local"
  }
}

resource "consul_config_entry_service_intentions" "cart" {
  name = "cart"
  sources {
    name       = "till"
    action     = "allow"
    precedence = 9
  }
}

resource "consul_config_entry_service_resolver" "cart" {
  name            = consul_config_entry_service_defaults.cart.name
  connect_timeout = "15s"
  request_timeout = "1m0s"
  default_subset  = "v1"
  subsets {
    name         = "v1"
    filter       = "Service.Meta.version == v1"
    only_passing = true
  }
}

resource "consul_config_entry_service_splitter" "cart" {
  name = consul_config_entry_service_resolver.cart.name
  splits {
    weight         = 100
    service        = "cart"
    service_subset = "v1"
  }
}

resource "consul_config_entry_service_router" "cart" {
  name = consul_config_entry_service_splitter.cart.name
  routes {
    match {
      http {
        path_prefix = "/till"
      }
    }
    destination {
      service = "till"
    }
  }
  depends_on = [consul_config_entry.proxy]
}

resource "consul_intention" "legacy" {
  source_name      = "cart"
  destination_name = "ledger"
  action           = "allow"
}

resource "consul_key_prefix" "settings" {
  path_prefix = "settings/"
  subkeys     = { colour = "green", pin = var.pin, "db/dsn" = "user:made-up-pw@tcp(db)/x" }
  subkey {
    path  = "flagged"
    value = "1"
    flags = 7
  }
}

resource "consul_keys" "shop" {
  key {
    path  = "shop/currency"
    value = "EUR"
    flags = 2
  }
  key {
    path   = "shop/db/pwd"
    value  = "made-up-pwd"
    delete = true
  }
  key {
    name    = "limit"
    path    = "shop/limit"
    default = "10"
  }
}

resource "consul_keys" "door" {
  key {
    path  = "shop/door"
    value = "${var.pin}-door"
  }
}

resource "consul_keys" "shard" {
  count = 4
  key {
    path   = "shards/${count.index}"
    value  = "on"
    delete = true
  }
}

resource "consul_prepared_query" "cart" {
  name         = "cart"
  service      = "cart"
  only_passing = true
  failover {
    nearest_n = 2
  }
  dns {
    ttl = "30s"
  }
  depends_on = [consul_keys.shard]
}

resource "consul_peering" "west" {
  peer_name     = "west"
  peering_token = consul_peering_token.for_dc1.peering_token
}

resource "consul_peering_token" "later" {
  peer_name = "later"
  meta      = { env = "test" }
}
