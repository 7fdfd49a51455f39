variable "network" {
  type = string
}

resource "terraform_data" "subnet" {
  input = var.network
}

output "subnet" {
  value = terraform_data.subnet.id
}
