package terraform

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
)

func TestMissingModules(t *testing.T) {
	rules := ruletest.Rules{Apply: MissingModules{}, Destroy: MissingModules{}}

	ruletest.Run(t, rules, map[string]ruletest.Case{
		"a module that is not installed": {
			Source: `module "m" { source = "example/m/aws" }`,
			Apply: []string{
				`gap (module): module.m is not installed. Run "terraform get", which needs no backend.`,
			},
			Destroy: []string{
				`gap (module): module.m is not installed. Run "terraform get", which needs no backend.`,
			},
		},
	})
}
