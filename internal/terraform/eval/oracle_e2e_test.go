//go:build e2e

package eval

import (
	"encoding/json"
	"flag"
	"os"
	"testing"

	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

var record = flag.Bool("record", false, "rewrite the recordings in testdata")

func TestAgreesWithRealPlan(t *testing.T) {
	for _, pairing := range []lab.Pairing{lab.PinnedTofu, lab.PinnedTerraform} {
		t.Run(pairing.Name, func(t *testing.T) { planOracle(t, labtest.Env(t, pairing.Versions)) })
	}
}

func planOracle(t *testing.T, env *lab.Env) {
	t.Helper()
	labtest.Check(t, env.CopyModule(oracleDir))
	labtest.Check(t, env.Init())
	labtest.Must(t, env, env.Engine, "plan", "-out=plan")
	var plan struct {
		Outputs map[string]plannedOutput `json:"output_changes"`
	}
	labtest.Check(t, json.Unmarshal([]byte(labtest.Must(t, env, env.Engine, "show", "-json", "plan").Stdout), &plan))
	text, err := json.MarshalIndent(plan.Outputs, "", " ")
	labtest.Check(t, err)
	if *record {
		labtest.Check(t, os.WriteFile(oracleFile, append(text, '\n'), 0o644))
	}
	wantAgreement(t, text)
}
