# A target for the new certificate deletes the old one too, because the action waits for that.
module "site" {
  source   = "./site"
  for_each = toset(["new"])
}
