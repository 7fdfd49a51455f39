resource "null_resource" "r5" {
  triggers = { value = terraform_data.r4.id, replace = substr(sha1(try(terraform_data.r3["b"].id, "none")), 0, 8) }
}
