resource "null_resource" "r10" {
  triggers = { value = lookup(var.v8, "a", md5(jsonencode(var.v8))), replace = lookup(var.v8, "a", tostring(length(terraform_data.r9.input))) }
}
