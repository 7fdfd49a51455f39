# The refresh-only stage would record the new reference of audit, and the destroy stage would then delete that too.
resource "terraform_data" "old" {
  triggers_replace = 1
}

resource "terraform_data" "mount" {
  for_each         = toset([terraform_data.old.id])
  triggers_replace = terraform_data.old.id
}

resource "terraform_data" "audit" {
  input = []
}

resource "terraform_data" "client" {
  triggers_replace = [terraform_data.old.id, terraform_data.audit.id]
  depends_on       = [terraform_data.mount]
}
