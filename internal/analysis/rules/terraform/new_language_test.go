package terraform

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
)

func TestAssumedValues(t *testing.T) {
	counted := func(count string) string {
		return `resource "example_role" "a" {}
resource "terraform_data" "b" { count = ` + count + ` }`
	}
	waits := []string{"example_role.a < terraform_data.b (unknown, proven)"}

	ruletest.Run(t, ruletest.Rules{Apply: UnknownValues{}}, map[string]ruletest.Case{
		"equal":               {Source: counted(`assumeequal(example_role.a.size, 2)`)},
		"not null":            {Source: counted(`assumenotnull(example_role.a.arn) != null ? 1 : 0`)},
		"not null, but empty": {Source: counted(`assumenotnull(example_role.a.arn) != "" ? 1 : 0`), Apply: waits},
		"a prefix":            {Source: counted(`assumestringprefix(example_role.a.arn, "arn:") != "" ? 1 : 0`)},
		"a start": {
			Source: counted(`startswith(assumestringprefix(example_role.a.arn, "arn:"), "a") ? 1 : 0`),
		},
		"an exact length": {Source: counted(`length(assumelistlength(example_role.a.users, 2, 2))`)},
		"two bounds that meet": {
			Source: counted(`length(assumemaplengthmax(assumemaplengthmin(example_role.a.tags, 1), 1))`),
		},
		"a least length": {Source: counted(`length(assumesetlengthmin(example_role.a.users, 1)) > 0 ? 1 : 0`)},
		"a loose bound":  {Source: counted(`length(assumelistlengthmin(example_role.a.users, 1))`), Apply: waits},
		"a bound that does not decide": {
			Source: counted(`length(assumelistlengthmax(example_role.a.users, 3)) > 1 ? 1 : 0`),
			Apply:  waits,
		},
		"a function that tfsplit does not have": {
			Source: counted(`promise(example_role.a.size)`),
			Apply: []string{`gap (expression): Could not tell whether the count of terraform_data.b is known during the
				plan: tfsplit does not have the function promise. Run "tfsplit plan" to find out.`},
		},
	})
}

func TestUnknownBlocks(t *testing.T) {
	ruletest.Run(t, ruletest.Rules{Apply: UnknownBlocks{}}, map[string]ruletest.Case{
		"a new type of block": {
			Source: `constant "size" { value = 2 }
check "a" {}`,
			Apply: []string{`gap (expression): tfsplit does not know blocks of the type "constant".
				If the name is spelled correctly, run "tfsplit plan" to see their effect.`},
		},
	})
}
