package providers

import "tfsplit/splitter"

// TerraformData is Terraform's own resource type, whose whole schema is known.
const TerraformData = "terraform_data"

var terraform = Provider{
	Type:        "terraform",
	IsStateOnly: true,
	Effect:      splitter.Update,
	Defaults:    Defaults{},
}
