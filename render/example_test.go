package render_test

import (
	"log"
	"os"
	"strings"

	"tfsplit/render"
)

func Example() {
	plan, err := render.ReadPlan(strings.NewReader(`{
	  "format_version": 1, "basis": "plan", "destroy": false, "complete": true, "scope": "safe",
	  "run": {"dir": "infra", "engine": "tofu", "workspace": "default", "backend": "s3", "wait_seconds": 300},
	  "stages": [{"targets": [], "reasons": [], "changes": [{"address": "aws_vpc.main", "action": "create"}]}]
	}`))
	if err != nil {
		log.Fatal(err)
	}
	if err := render.Write(os.Stdout, render.Text, render.Options{}, plan); err != nil {
		log.Fatal(err)
	}
	// Output:
	// tfsplit stage plan for infra (OpenTofu)
	// One apply is enough: 1 to add.
	//
	// Stage 1 of 1: 1 to add [planned]
	//   No targets: a plain apply
	//     + aws_vpc.main
}
