package bench

import (
	"fmt"
	"strings"
)

// Existing is a root module with a local state of the given number of
// terraform_data instances, a multiple of 2,000. With the variable revision at
// 1 it has no change. At 2 a for_each is unknown, which hides every tenth
// module, and in each of those Terraform replaces one block's instances.
func Existing(instances int) Files {
	f := Files{}
	f.printf("main.tf", existingRoot)
	replicas := instances / (services * blocksPerService)
	resources := []string{
		storedResource("", "network", fmt.Sprintf(storedObject, "", "network", storedTrigger)),
		storedResource("", "routes", fmt.Sprintf(storedObject, `"index_key": "network",`, "routes", "null")),
	}

	for s := range services {
		revision, dependencies := `"1"`, ""
		if s%10 == 0 {
			revision, dependencies = "var.revision", "terraform_data.routes"
		}

		f.printf("main.tf", existingCall, s, revision, dependencies)
		path := fmt.Sprintf("services/s%03d/main.tf", s)
		f.printf(path, "variable \"revision\" {}\n")
		for b := range blocksPerService {
			trigger := `"1"`
			if b == 0 {
				trigger = "var.revision"
			}

			f.printf(path, existingPart, b, replicas, trigger)
			objects := make([]string, replicas)
			for i := range objects {
				key := fmt.Sprintf(`"index_key": %d,`, i)
				id := fmt.Sprint(s, "-", b, "-", i)
				objects[i] = fmt.Sprintf(storedObject, key, id, storedTrigger)
			}

			module := fmt.Sprintf("module.service%03d", s)
			resources = append(resources, storedResource(module, fmt.Sprint("part", b), objects...))
		}
	}

	// Applying so many instances would take Terraform many minutes.
	f.printf("terraform.tfstate", storedState, strings.Join(resources, ",\n"))

	return f
}

// HiddenReplacements is how many replacements the failed plan of Existing hides.
func HiddenReplacements(instances int) int { return instances / 10 / blocksPerService }

func storedResource(module, name string, objects ...string) string {
	return fmt.Sprintf(storedBlock, module, name, strings.Join(objects, ","))
}

// The parts of a state file.
const (
	storedState = `{"version": 4, "terraform_version": "1.5.7", "serial": 1, "lineage": "bench", "resources": [%s]}`
	storedBlock = `{"module": %q, "mode": "managed", "type": "terraform_data", "name": %q, ` +
		`"provider": "provider[\"terraform.io/builtin/terraform\"]", "instances": [%s]}`
	storedObject = `{%s "schema_version": 0, ` +
		`"attributes": {"id": %q, "input": null, "output": null, "triggers_replace": %s}}`
	storedTrigger = `{"value": "1", "type": "string"}`
)

const existingRoot = `variable "revision" {
  type    = string
  default = "2"
}

resource "terraform_data" "network" {
  triggers_replace = "1"
}

resource "terraform_data" "peer" {
  count = var.revision == "1" ? 0 : 1
}

resource "terraform_data" "routes" {
  for_each = toset(concat([terraform_data.network.id], terraform_data.peer[*].id))
}
`

const existingCall = `
module "service%03[1]d" {
  source     = "./services/s%03[1]d"
  revision   = %[2]s
  depends_on = [%[3]s]
}
`

const existingPart = `
resource "terraform_data" "part%d" {
  count            = %d
  triggers_replace = %s
}
`
