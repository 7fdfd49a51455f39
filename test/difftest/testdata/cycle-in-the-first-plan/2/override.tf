resource "terraform_data" "r13" {
  input = values(module.m11)[0].o10
}

resource "time_offset" "r23" {
  triggers = { value = format("%s.%s", substr(sha1(try(module.m14["b"].o22, "none")), 0, 8), "c") }
}
