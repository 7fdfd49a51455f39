variable "v15" {
  type    = string
  default = "c"
}

resource "terraform_data" "r16" {
  input = var.v15
}

resource "terraform_data" "r17" {
  input = substr(sha1(lookup((false ? tomap({ b = "a", a = "b" }) : tomap({ c = "b", a = "c" })), "a", terraform_data.r16.id)), 0, 9)
}

output "o18" {
  value = terraform_data.r16.input
}
