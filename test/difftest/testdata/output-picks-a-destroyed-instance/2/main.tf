variable "secret" {
  default   = "hunter2-swordfish"
  sensitive = true
}

variable "v1" {
  type = bool
}

variable "v2" {
  type    = list(string)
  default = ["d", "c"]
}

resource "terraform_data" "r3" {
  input            = { name = substr(sha1("b"), 0, 8), items = var.v2 }
  triggers_replace = "second"
}

locals {
  l4 = terraform_data.r3.id
}

module "m5" {
  source   = "./s6"
  for_each = { a = "d", b = format("%s.%s", "b", "c") }
  v7       = { name = local.l4, items = slice(distinct(terraform_data.r3.output.items), 0, 2) }
}

resource "random_id" "r12" {
  for_each    = toset([terraform_data.r3.id, format("%s.%s", values(module.m5)[0].o11, "p-${values(module.m5)[0].o10.name}")])
  keepers     = { value = "overridden", secret = var.secret }
  byte_length = 8
}

module "m13" {
  source   = "./s6"
  for_each = toset([for k, v in { a = "c", b = "c" } : k])
}

output "o14" {
  value = "p-${try({ for k, x in module.m5 : k => x.o10.name }["b"], try(module.m5["b"].o10.name, "none"))}"
}

resource "terraform_data" "r15" {
  input = values(random_id.r12)[0].keepers.value
}

import {
  to = terraform_data.r15
  id = "imported-r15"
}
