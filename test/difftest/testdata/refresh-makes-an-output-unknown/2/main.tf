# A destroy stage for the route needs the move recorded first. But the output is unknown in a
# refresh-only plan, for lack of zone "b", and Terraform refuses to apply that plan.
resource "terraform_data" "network" {
  triggers_replace = "second"
}

module "zone" {
  source   = "./zone"
  for_each = toset(["a", "b"])
}

resource "terraform_data" "route" {
  for_each         = toset([terraform_data.network.id])
  triggers_replace = terraform_data.network.id
}

output "subnets" {
  value = [for zone in module.zone : zone.subnet]
}

moved {
  from = module.old
  to   = module.zone
}
