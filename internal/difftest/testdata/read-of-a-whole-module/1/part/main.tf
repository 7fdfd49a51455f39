output "name" {
  value = "known"
}
