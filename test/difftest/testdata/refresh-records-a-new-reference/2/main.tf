# The refresh-only stage would record the new reference of audit, and the destroy stage would then delete that too.
resource "terraform_data" "new" {
  triggers_replace = 2
}

moved {
  from = terraform_data.old
  to   = terraform_data.new
}

resource "terraform_data" "mount" {
  for_each         = toset([terraform_data.new.id])
  triggers_replace = terraform_data.new.id
}

resource "terraform_data" "audit" {
  input = keys(terraform_data.mount)
}

resource "terraform_data" "client" {
  triggers_replace = [terraform_data.new.id, terraform_data.audit.id]
  depends_on       = [terraform_data.mount]
}
