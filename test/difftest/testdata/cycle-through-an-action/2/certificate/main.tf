variable "revision" {}

action "local_command" "announce" {
  config {
    command = "true"
  }
}

resource "terraform_data" "this" {
  triggers_replace = var.revision

  lifecycle {
    create_before_destroy = true

    action_trigger {
      events  = [after_create]
      actions = [action.local_command.announce]
    }
  }
}

output "id" {
  value = terraform_data.this.id
}
