resource "terraform_data" "network" {
  triggers_replace = "first"
}

module "zone" {
  source   = "./zone"
  for_each = toset(["a"])
  network  = terraform_data.network.id
}

resource "terraform_data" "route" {
  for_each = toset([for zone in module.zone : zone.subnet])
}
