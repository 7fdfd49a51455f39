# The keys of the module are now the id of the network. A refresh-only plan knows that id, so it has a
# module instance that is not in the state, and cannot tell the keys of the route.
resource "terraform_data" "main" {
  triggers_replace = "second"
}

moved {
  from = terraform_data.network
  to   = terraform_data.main
}

module "zone" {
  source   = "./zone"
  for_each = toset([terraform_data.main.id])
  network  = terraform_data.main.id
}

resource "terraform_data" "route" {
  for_each = toset([for zone in module.zone : zone.subnet])
}
