package terragrunt

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestDifferences(t *testing.T) {
	block := func(kind, body string) string { return `{"terraform": {"` + kind + `": {"it": {` + body + `}}}}` }
	hookFor := func(kind, commands string) string { return block(kind, `"commands": [`+commands+`]`) }
	argumentsFor := func(commands, arguments string) string {
		return block("extra_arguments", `"commands": [`+commands+`], "arguments": [`+arguments+`]`)
	}

	for _, test := range []struct {
		config  string
		command string
		applies int
		want    string
	}{
		{`{"exclude": {"if": true, "no_run": true, "actions": ["destroy"]}}`, "destroy", 1, "from running destroy"},
		{`{"exclude": {"if": true, "no_run": true, "actions": ["destroy"]}}`, "apply", 1, ""},
		{`{"exclude": {"if": true, "no_run": true, "actions": ["apply"]}}`, "destroy", 1, "but not destroy"},
		{`{"exclude": {"if": false, "no_run": true, "actions": ["all"]}}`, "apply", 1, ""},

		{hookFor("before_hook", `"plan", "apply"`), "apply", 2, ""},
		{hookFor("before_hook", `"plan", "apply"`), "destroy", 1, "lack destroy"},
		{hookFor("before_hook", `"apply"`), "apply", 1, "before the changes are planned"},
		{hookFor("before_hook", `"destroy"`), "destroy", 1, "before the changes are planned"},
		{hookFor("before_hook", `"destroy"`), "apply", 1, ""},
		{block("before_hook", `"commands": ["apply"], "if": false`), "apply", 1, ""},
		{hookFor("after_hook", `"apply"`), "apply", 1, ""},
		{hookFor("after_hook", `"apply"`), "apply", 2, "half done"},
		{hookFor("after_hook", `"apply"`), "destroy", 1, "lack destroy"},
		{hookFor("error_hook", `"destroy"`), "destroy", 1, "would not run"},

		{argumentsFor(`"plan", "apply"`, `"-var=a=planted"`), "apply", 2, ""},
		{argumentsFor(`"plan"`, `"-var=a=planted"`), "apply", 1, "other variables"},
		{argumentsFor(`"apply"`, `"-var=a=planted"`), "apply", 1, "other variables"},
		{argumentsFor(`"plan", "apply"`, `"-var=a=planted"`), "destroy", 1, "other variables"},
		{argumentsFor(`"apply"`, `"-lock-timeout", "5m", "-auto-approve"`), "apply", 1, ""},
		{argumentsFor(`"plan", "apply"`, `"-var", "a=planted"`), "apply", 1, "two words"},
		{block("extra_arguments", `"commands": ["plan"], "env_vars": {"A": "planted"}`), "apply", 1, "env_vars"},
	} {
		var unit Unit
		if err := json.Unmarshal([]byte(test.config), &unit.Config); err != nil {
			t.Fatal(err)
		}

		got := strings.Join(unit.Differences(test.command, test.applies), "\n")
		if (got == "") != (test.want == "") || !strings.Contains(got, test.want) || strings.Contains(got, "planted") {
			t.Errorf("%s in %d stages, with %s: got %q, want %q",
				test.command, test.applies, test.config, got, test.want)
		}
	}
}
