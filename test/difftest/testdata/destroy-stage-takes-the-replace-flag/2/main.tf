# The destroy stage for the server also deletes the gateway and, with --replace, the router. The next
# stage gets no such flag, so its plan cannot tell whether the destroy stage is needed.
resource "terraform_data" "zone" {}

resource "terraform_data" "router" {
  for_each = toset(["a", terraform_data.zone.id])
}

resource "terraform_data" "server" {
  for_each         = toset([terraform_data.router["a"].id])
  triggers_replace = "second"
}
