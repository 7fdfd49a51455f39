resource "terraform_data" "subnet" {}

output "subnet" {
  value = terraform_data.subnet.id
}
