package cloud

import (
	"fmt"
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// renamed deletes TYPE.old, which has the stored values, and creates TYPE.new with the arguments.
func renamed(resourceType, arguments string, stored planjson.Values, isSame bool) ruletest.Case {
	testCase := ruletest.Case{
		Source: `resource "terraform_data" "fresh" {}
data "example_lookup" "late" { depends_on = [terraform_data.fresh] }
resource "` + resourceType + `" "new" {` + "\n" + arguments + "\n}",
		Plan: &planjson.Run{HasValues: true, Changes: []planjson.Change{
			{Address: ruletest.Address(resourceType + ".old"), Action: splitter.Delete, Before: stored},
			{Address: ruletest.Address(resourceType + ".new"), Action: splitter.Create},
			{Address: ruletest.Address("terraform_data.fresh"), Action: splitter.Create},
			{Address: ruletest.Address("data.example_lookup.late"), Action: splitter.Read},
		}},
	}
	if isSame {
		testCase.Apply = []string{resourceType + ".old < " + resourceType + ".new (handover, inferred)"}
	}
	return testCase
}

func TestHandovers(t *testing.T) {
	const attachment = "aws_iam_role_policy_attachment"
	attached := planjson.Values{"id": "app-2026", "role": "app", "policy_arn": "read"}
	policy := planjson.Values{"id": "app:read", "role": "app", "name": "read", "policy": "old"}
	group := planjson.Values{"id": "sg-1", "name": "web", "vpc_id": "vpc-1"}

	ruletest.Run(t, ruletest.Rules{Apply: Handovers{}}, map[string]ruletest.Case{
		"the same link": renamed(attachment, "role = \"app\"\npolicy_arn = \"read\"", attached, true),
		"another link":  renamed(attachment, "role = \"app\"\npolicy_arn = \"write\"", attached, false),
		"a link to a new object": renamed(attachment,
			"role = \"app\"\npolicy_arn = terraform_data.fresh.id", attached, false),
		"a link to what a deferred read finds": renamed(attachment,
			"role = \"app\"\npolicy_arn = data.example_lookup.late.arn", attached, true),
		"the same id with other content": renamed("aws_iam_role_policy",
			"role = \"app\"\nname = \"read\"\npolicy = \"new\"", policy, true),
		"the same name under another role": renamed("aws_iam_role_policy",
			"role = \"web\"\nname = \"read\"", policy, false),
		"the same name in the same parent": renamed("aws_security_group",
			"name = \"web\"\nvpc_id = \"vpc-1\"", group, true),
		"the same name in another parent": renamed("aws_security_group",
			"name = \"web\"\nvpc_id = \"vpc-2\"", group, false),
		"an object whose id the server picks": renamed("aws_instance",
			`ami = "ami-1"`, planjson.Values{"id": "i-1", "ami": "ami-1"}, false),
		"a resource that is only in the state": renamed("random_pet",
			`prefix = "app"`, planjson.Values{"id": "app-cat", "prefix": "app"}, false),
	})
}

func TestHandoversWithinACount(t *testing.T) {
	// Each instance of the count had one policy, and is replaced to get another.
	reordered := func(before, after []string, want string) ruletest.Case {
		plan := &planjson.Run{HasValues: true}
		for n := range before {
			plan.Changes = append(plan.Changes, planjson.Change{
				Address: ruletest.Address(fmt.Sprintf("example_attachment.a[%d]", n)),
				Action:  splitter.Replace,
				Before:  planjson.Values{"id": "1", "policy": before[n]},
				After:   planjson.Values{"policy": after[n]},
			})
		}

		source := `resource "example_attachment" "a" {
  count  = 2
  policy = var.policies[count.index]
}`
		return ruletest.Case{Source: source, Plan: plan, Apply: []string{want}}
	}

	ruletest.Run(t, ruletest.Rules{Apply: Handovers{}}, map[string]ruletest.Case{
		"a shift": reordered([]string{"b", "c"}, []string{"a", "b"},
			"example_attachment.a[0] < example_attachment.a[1] (handover, inferred)"),
		"a swap": reordered([]string{"a", "b"}, []string{"b", "a"},
			`final diagnosis: These replacements swap their objects: example_attachment.a[0], example_attachment.a[1].
			In any order, one of them may delete what another has just created. Restore the old order, or use for_each
			and a moved block for each instance. To keep the new order, delete them first with
			"terraform destroy -target=ADDRESS", which also deletes all that depends on them.`),
	})
}
