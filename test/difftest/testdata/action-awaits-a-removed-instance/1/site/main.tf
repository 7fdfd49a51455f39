action "local_command" "announce" {
  config {
    command = "true"
  }
}

resource "terraform_data" "certificate" {
  lifecycle {
    create_before_destroy = true

    action_trigger {
      events  = [after_update]
      actions = [action.local_command.announce]
    }
  }
}

resource "terraform_data" "listener" {
  for_each = toset([terraform_data.certificate.id])

  lifecycle {
    create_before_destroy = true
  }
}
