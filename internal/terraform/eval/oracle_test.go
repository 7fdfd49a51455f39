package eval

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tfsplit/internal/terraform/config"
	"tfsplit/planjson"
)

const (
	oracleDir  = "testdata/oracle"
	oracleFile = oracleDir + "/planned.json"
)

// plannedOutput is what the engine planned for an output.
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

func wantAgreement(t *testing.T, plannedJSON []byte) {
	t.Helper()
	var planned map[string]plannedOutput
	decoder := json.NewDecoder(bytes.NewReader(plannedJSON))
	decoder.UseNumber()
	if err := decoder.Decode(&planned); err != nil {
		t.Fatal(err)
	}
	c, err := config.Folder{Dir: oracleDir}.Load()
	if err != nil {
		t.Fatal(err)
	}
	f, err := New(c, Evidence{})
	if err != nil {
		t.Fatal(err)
	}
	if len(planned) != len(c.Root.Outputs) {
		t.Fatalf("%d outputs were planned, of %d: record them again", len(planned), len(c.Root.Outputs))
	}
	for name, node := range c.Root.Outputs {
		v := f.root.valueOf(node)
		from, _, _ := strings.Cut(name, "_")
		if planjson.Marked(planned[name].AfterUnknown) == (from == "known") {
			t.Errorf("%s is misnamed: the engine plans %+v", name, planned[name])
			continue
		}
		if from == "known" {
			if diff := cmp.Diff(planned[name].After, f.sketchJSON(v, node.Range)); diff != "" || !v.isWhole() {
				t.Errorf("%s (-engine +forecast):\n%s", name, diff)
			}
			continue
		}
		sources, origins := v.deep().sources(), ""
		for _, instance := range sources.Instances() {
			origins += instance.Address.Resource.Name
		}
		if origins != from || len(sources.Doubts) > 0 {
			t.Errorf("%s is unknown from %q, with the doubts %v", name, origins, sources.Doubts)
		}
	}
}
