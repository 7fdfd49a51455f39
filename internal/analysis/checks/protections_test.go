package checks

import (
	"os"
	"path/filepath"
	"testing"

	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

func TestReportedProtections(t *testing.T) {
	run := &planjson.Run{Diagnostics: []planjson.Diagnostic{
		{Summary: "protected", Class: planjson.Class{Cause: planjson.Protected}},
		{Summary: "unknown", Class: planjson.Class{Cause: planjson.UnknownValue}},
		{Summary: "condition", Class: planjson.Class{Cause: planjson.FailedCondition}},
	}}

	if got, want := ReportedProtections(run).String(), "Error: protected\n\nError: condition"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// forecastAfterFailure forecasts terraform_data.a with the given body. The plan fails on an unknown
// for_each, skips that block, and the state holds its instance "old".
func forecastAfterFailure(t *testing.T, body, otherBlocks string) Skipped {
	t.Helper()

	source := `resource "terraform_data" "seed" {}
resource "terraform_data" "keyed" { for_each = toset([terraform_data.seed.id]) }
resource "terraform_data" "a" {
  depends_on = [terraform_data.keyed]
` + body + "\n}\n" + otherBlocks
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	cfg, err := config.RootModule{Dir: dir}.Load()
	if err != nil {
		t.Fatal(err)
	}

	seed := addrs.Instance{Resource: addrs.Resource{Type: "terraform_data", Name: "seed"}}
	old := addrs.Instance{Resource: addrs.Resource{Type: "terraform_data", Name: "a"}, Key: addrs.StringKey("old")}
	run := &planjson.Run{
		HasValues: true,
		Diagnostics: []planjson.Diagnostic{{
			Range: planjson.Range{File: "main.tf", Line: 2},
			Class: planjson.Class{Cause: planjson.UnknownValue},
		}},
		Changes: []planjson.Change{{
			Address:      seed,
			Action:       splitter.Create,
			After:        planjson.Values{},
			AfterUnknown: planjson.Values{"id": true},
		}},
		Prior: []planjson.Object{{Address: old, Values: planjson.Values{}}},
	}
	forecast, err := eval.New(cfg, eval.Evidence{Run: run}, providers.ResourceType)
	if err != nil {
		t.Fatal(err)
	}

	return Skipped{Config: cfg, Forecast: forecast}
}

func TestForecastProtections(t *testing.T) {
	const (
		keptKey     = "for_each = toset([\"old\"])\n"
		otherKeys   = "for_each = toset([\"x\", \"y\"])\n"
		unknownKeys = "for_each = toset([terraform_data.seed.id])\n"
		protected   = "lifecycle { prevent_destroy = true }"
	)
	failing := func(message string) string {
		return "lifecycle {\nprecondition {\ncondition = terraform.workspace == \"none\"\nerror_message = " +
			message + "\n}\n}"
	}

	for name, test := range map[string]struct {
		body, refusal, doubt string
		isLikely             bool
	}{
		"kept":          {body: keptKey + protected},
		"not protected": {body: otherKeys + "lifecycle { prevent_destroy = false }"},
		"deleted": {
			body:    otherKeys + protected,
			refusal: `main.tf:6: terraform_data.a["old"] cannot be destroyed`,
		},
		"the only key is a new id": {
			body:     unknownKeys + protected,
			doubt:    `terraform_data.a["old"] has prevent_destroy, and is likely to be deleted or replaced`,
			isLikely: true,
		},
		"a new id beside the old key": {
			body:  `for_each = toset(["old", terraform_data.seed.id])` + "\n" + protected,
			doubt: "no plan can tell yet",
		},
		"the old key is likely to stay": {
			body:  `for_each = toset(terraform_data.seed.id == "x" ? [] : ["old"])` + "\n" + protected,
			doubt: `terraform_data.a["old"] has prevent_destroy, and no plan can tell yet`,
		},
		"the old key stays, and a new id replaces its object": {
			body: `for_each = toset(["old", terraform_data.seed.id])` +
				"\ntriggers_replace = terraform_data.seed.id\n" + protected,
			doubt:    "is likely to be deleted or replaced",
			isLikely: true,
		},
		"keys that cannot be guessed": {
			body:  "for_each = toset(jsondecode(terraform_data.seed.id))\n" + protected,
			doubt: "no plan can tell yet",
		},
		"a condition fails for each key": {
			body: otherKeys + failing(`"Wrong workspace."`),
			refusal: `main.tf:8: a precondition or validation of terraform_data.a["x"] fails, ` +
				"so one apply would change nothing.\nWrong workspace.\nCorrect the values",
		},
		"a message made from values is left out": {
			body:    keptKey + failing(`"Not ${terraform.workspace}."`),
			refusal: "change nothing.\nCorrect the values",
		},
		"a condition fails for unknown keys": {
			body:     unknownKeys + failing(`"Wrong workspace."`),
			doubt:    "will fail, unless count or for_each turns out to be empty",
			isLikely: true,
		},
		"a condition fails, and there may well be no keys": {
			body:  `count = terraform_data.seed.id == "x" ? 1 : 0` + "\n" + failing(`"Wrong workspace."`),
			doubt: "will fail, unless count or for_each turns out to be empty",
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := ForecastProtections(forecastAfterFailure(t, test.body, ""))

			if len(got.Refusals) != min(len(test.refusal), 1) || len(got.Doubts) != min(len(test.doubt), 1) {
				t.Fatalf("got %+v, want the refusal %q and the doubt %q", got, test.refusal, test.doubt)
			}
			wantText(t, got.Refusals.String(), test.refusal)
			for _, doubt := range got.Doubts {
				wantText(t, doubt.Reason, test.doubt)
				if doubt.IsLikely != test.isLikely {
					t.Errorf("IsLikely is %t", doubt.IsLikely)
				}
			}
		})
	}
}

func TestWhatTargetsLeaveOutIsNotChecked(t *testing.T) {
	skipped := forecastAfterFailure(t, "input = [][0]\nlifecycle { prevent_destroy = true }", "")
	if len(ForecastProtections(skipped).Refusals) == 0 || len(ForecastMistakes(skipped, nil)) == 0 {
		t.Fatal("the block passes even without targets")
	}

	skipped.Untargeted = map[*config.Node]bool{}
	for _, node := range skipped.Config.Nodes {
		skipped.Untargeted[node] = node.Resource.Name == "a"
	}

	if refusals := ForecastProtections(skipped).Refusals; len(refusals) > 0 {
		t.Errorf("got the refusals %q", refusals)
	}
	if doubts := ForecastMistakes(skipped, nil); len(doubts) > 0 {
		t.Errorf("got the doubts %+v", doubts)
	}
}

func TestForecastMistakes(t *testing.T) {
	const variables = `variable "zones" { default = ["a"] }
variable "password" {
  default   = "secret"
  sensitive = true
}
`
	output := func(arguments string) string { return "output \"o\" {\n" + arguments + "\n}" }
	const urls = `value = [for key, _ in terraform_data.keyed : "${var.password}@${key}"]`

	for name, test := range map[string]struct{ body, output, doubt string }{
		"no mistake":            {body: "input = var.zones[0]"},
		"an index out of range": {body: "input = var.zones[1]", doubt: "An expression in terraform_data.a is likely"},
		"a mistake in count":    {body: "count = var.zones.size", doubt: "An expression in terraform_data.a is likely"},
		"a secret in a loop over unknown keys": {
			output: output(urls),
			doubt:  "output.o may hold a sensitive value",
		},
		"a secret in a sensitive output": {output: output(urls + "\nsensitive = true")},
		"a secret that is declassified": {
			output: output(`value = [for _ in terraform_data.keyed : nonsensitive(var.password)]`),
		},
		"a public value beside a secret": {
			output: output(`value = [for key, _ in terraform_data.keyed : { a = key, b = var.password }.a]`),
		},
	} {
		t.Run(name, func(t *testing.T) {
			skipped := forecastAfterFailure(t, test.body, variables+test.output)

			doubts := ForecastMistakes(skipped, nil)
			if len(doubts) != min(len(test.doubt), 1) {
				t.Fatalf("got %+v, want %q", doubts, test.doubt)
			}
			for _, doubt := range doubts {
				wantText(t, doubt.Reason, test.doubt)
			}
		})
	}
}
