# A new tenant makes all keys unknown, and no protected object goes.
resource "terraform_data" "tenant" {
  for_each = toset(["a", "b"])
}

resource "terraform_data" "database" {
  for_each         = { for tenant in terraform_data.tenant : tenant.id => tenant }
  triggers_replace = each.key
  lifecycle {
    prevent_destroy = true
  }
}

resource "terraform_data" "backup" {
  count = length(distinct(values(terraform_data.database)[*].id))
  lifecycle {
    prevent_destroy = true
  }
}
