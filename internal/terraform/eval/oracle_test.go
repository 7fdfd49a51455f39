package eval

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

const (
	oracleDir  = "testdata/oracle"
	oracleFile = oracleDir + "/planned.json"
)

// plannedOutput is what Terraform planned for an output.
type plannedOutput struct {
	After        any `json:"after,omitempty"`
	AfterUnknown any `json:"after_unknown"`
}

func TestAgreesWithRecordedPlan(t *testing.T) {
	text, err := os.ReadFile(oracleFile)
	if err != nil {
		t.Fatal(err)
	}
	wantAgreement(t, text)
}

// emptyEnvironment returns the forecast of a configuration without a plan, and with
// no knowledge of any provider.
func emptyEnvironment(t *testing.T, dir string) *Forecast {
	t.Helper()

	c, err := config.RootModule{Dir: dir}.Load()
	if err != nil {
		t.Fatal(err)
	}

	f, err := New(c, Evidence{}, func(addrs.Resource) ResourceType {
		return ResourceType{
			ArgumentEffect: func(string) splitter.Action { return splitter.Undecided },
			Default:        func(string) (string, bool) { return "", false },
		}
	})
	if err != nil {
		t.Fatal(err)
	}

	return f
}

// wantAgreement compares the forecast of each output with its planned value. The name
// of an output starts with "known", or with the resources that it is unknown from.
func wantAgreement(t *testing.T, plannedJSON []byte) {
	t.Helper()
	var planned map[string]plannedOutput
	decoder := json.NewDecoder(bytes.NewReader(plannedJSON))
	decoder.UseNumber()
	if err := decoder.Decode(&planned); err != nil {
		t.Fatal(err)
	}

	f := emptyEnvironment(t, oracleDir)
	c := f.config
	if len(planned) != len(c.Root.Outputs) {
		t.Fatalf("%d outputs were planned, of %d: record them again", len(planned), len(c.Root.Outputs))
	}
	for name, node := range c.Root.Outputs {
		v := f.root.valueOf(node)
		from, _, _ := strings.Cut(name, "_")
		if planjson.Marked(planned[name].AfterUnknown) == (from == "known") {
			t.Errorf("%s is misnamed: the plan has %+v", name, planned[name])
			continue
		}
		if from == "known" {
			diff := cmp.Diff(planned[name].After, f.toJSONWithPlaceholders(v, node.Range))
			if diff != "" || !v.isWhollyKnown() {
				t.Errorf("%s (-plan +forecast):\n%s", name, diff)
			}
			continue
		}

		sources := v.allOrigins().sources()
		origins := ""
		for _, instance := range sources.Instances() {
			origins += instance.Address.Resource.Name
		}
		if origins != from || len(sources.Doubts) > 0 {
			t.Errorf("%s is unknown from %q, with the doubts %v", name, origins, sources.Doubts)
		}
	}
}
