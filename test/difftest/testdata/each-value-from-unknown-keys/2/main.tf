variable "secret" {
  default   = "hunter2-swordfish"
  sensitive = true
}

variable "v1" {
  type    = string
  default = "b"
}

variable "v2" {
  type    = bool
  default = true
}

variable "v3" {
  type    = list(string)
  default = ["d"]
}

resource "terraform_data" "r18" {
  input            = "b"
  triggers_replace = uuid()
  provisioner "local-exec" {
    command = "true"
  }
}

resource "local_file" "r4_renamed" {
  content    = jsonencode({ value = "b" })
  filename   = "${path.root}/written/r4-${md5("")}"
  depends_on = [terraform_data.r18]
}

resource "terraform_data" "r5" {
  input            = { a = "b", b = var.v1 }
  triggers_replace = "second"
}

resource "terraform_data" "r6" {
  for_each = { a = tostring(length(var.v3)), b = ((var.v1 == "a") ? md5(jsonencode(merge({ b = "a", d = "b" }, { a = "b" }))) : format("%s.%s", var.v1, var.v1)) }
  input    = { used = each.value, unused = terraform_data.r5.id }.used
  lifecycle {
    create_before_destroy = true
  }
}

module "m12" {
  source   = "./s7"
  for_each = toset(var.v3)
  v8       = local_file.r4_renamed.id
}

resource "local_file" "r13" {
  for_each = zipmap([values(module.m12)[0].o11], [values(module.m12)[0].o11])
  content  = jsonencode({ value = substr(sha1(lookup({ for k, x in module.m12 : k => x.o11 }, "a", each.value)), 0, 8), replace = "second" })
  filename = "${path.root}/written/r13-${md5(each.key)}"
  provisioner "local-exec" {
    command = "true"
  }
}

resource "time_offset" "r14" {
  for_each     = { a = values(module.m12)[0].o11, d = try(local_file.r13["b"].content, "none") }
  triggers     = { value = terraform_data.r6["a"].input, replace = each.value, secret = var.secret }
  offset_days  = 1
  offset_hours = 2
  lifecycle {
    postcondition {
      condition     = self.id != ""
      error_message = "The condition does not hold."
    }
  }
}

locals {
  l15 = [try({ for s in toset(values(time_offset.r14)[*].id) : s => upper(s) }["b"], try(terraform_data.r6["b"].id, "none"))]
}

resource "terraform_data" "r16" {
  count = values(local_file.r13)[0].id != try(terraform_data.r6["b"].id, "none") ? 1 : 0
  input = coalesce(values(local_file.r13)[0].content, md5(jsonencode({ for k, x in module.m12 : k => x.o11 })), "none")
  lifecycle {
    precondition {
      condition     = "i${count.index}" != "never"
      error_message = "The condition does not hold."
    }
  }
}

output "o17" {
  value = element(concat(terraform_data.r16[*].id, ["none"]), 0)
}

moved {
  from = local_file.r4
  to   = local_file.r4_renamed
}
