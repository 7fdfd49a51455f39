variable "v8" {
  type    = string
  default = "a"
}

resource "terraform_data" "r9" {
  input = var.v8
}

resource "terraform_data" "r10" {
  for_each         = toset(flatten([["d", "d"], ["a"]]))
  input            = { used = var.v8, unused = format("%s.%s", terraform_data.r9.id, each.value) }.used
  triggers_replace = upper(lookup({ for s in toset(["a", "d"]) : s => upper(s) }, "a", terraform_data.r9.id))
  lifecycle {
    replace_triggered_by = [terraform_data.r9.output]
  }
}

output "o11" {
  value = terraform_data.r9.input
}
