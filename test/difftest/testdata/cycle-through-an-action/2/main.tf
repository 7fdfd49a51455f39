# The action waits for the delete of the old certificate, which waits for the listener, which waits for the module.
resource "terraform_data" "seed" {
  count = 1
}

resource "terraform_data" "gate" {
  for_each = toset(terraform_data.seed[*].id)
}

module "certificate" {
  source     = "./certificate"
  revision   = 2
  depends_on = [terraform_data.gate]
}

resource "terraform_data" "listener" {
  input      = module.certificate.id
  depends_on = [module.certificate]
}
