job "no-groups" {}
