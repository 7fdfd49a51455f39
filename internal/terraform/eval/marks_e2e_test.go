//go:build e2e

package eval

import (
	"encoding/json"
	"os"
	"testing"

	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

func TestMarksAgreeWithRealPlans(t *testing.T) {
	byEngine := map[string]map[string]bool{}
	for _, pairing := range []lab.Pairing{lab.PinnedTofu, lab.PinnedTerraform} {
		env := labtest.Env(t, pairing.Versions)
		labtest.Check(t, env.CopyModule(marksDir))
		labtest.Check(t, env.Init())
		labtest.Must(t, env, env.Engine, "plan", "-out=plan")
		var plan struct {
			Outputs struct {
				Sensitive struct{ After map[string]bool }
			} `json:"output_changes"`
		}
		shown := labtest.Must(t, env, env.Engine, "show", "-json", "plan")
		labtest.Check(t, json.Unmarshal([]byte(shown.Stdout), &plan))
		byEngine[env.Engine] = plan.Outputs.Sensitive.After
	}
	if *record {
		text, err := json.MarshalIndent(byEngine, "", " ")
		labtest.Check(t, err)
		labtest.Check(t, os.WriteFile(marksFile, append(text, '\n'), 0o644))
	}
	wantMarks(t, byEngine)
}
