resource "terraform_data" "r18" {
  input = merge(terraform_data.r16[0].input, terraform_data.r16[0].input)
}
