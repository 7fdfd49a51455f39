resource "random_id" "r12" {
  keepers = { value = format("%s.%s", values(module.m5)[0].o11, try(module.m5["b"].o11, "none")), secret = var.secret }
}
