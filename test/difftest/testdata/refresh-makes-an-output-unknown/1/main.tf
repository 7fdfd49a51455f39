resource "terraform_data" "network" {
  triggers_replace = "first"
}

module "old" {
  source   = "./zone"
  for_each = toset(["a"])
}

resource "terraform_data" "route" {
  for_each         = toset([terraform_data.network.id])
  triggers_replace = terraform_data.network.id
}

output "subnets" {
  value = [for zone in module.old : zone.subnet]
}
