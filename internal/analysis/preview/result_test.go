package preview

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tfsplit/internal/analysis/graph"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// In this module the plan fails on keyed, and skips user.
const module = `resource "terraform_data" "seed" {}
resource "terraform_data" "keyed" { for_each = toset([terraform_data.seed.id]) }
data "x_archive" "source" {}
resource "terraform_data" "unrelated" {}
resource "x_server" "user" {
  size   = length(terraform_data.keyed)
  name   = "new"
  digest = data.x_archive.source.digest
}
`

func address(t *testing.T, text string) addrs.Instance {
	t.Helper()
	instance, err := addrs.ParseInstance(text)
	check(t, err)
	return instance
}

func sourceWithDigest(t *testing.T, digest string) planjson.Object {
	t.Helper()

	return planjson.Object{Address: address(t, "data.x_archive.source"), Values: planjson.Values{"digest": digest}}
}

func previewOf(t *testing.T, stored ...string) *preview {
	t.Helper()
	run := &planjson.Run{
		HasValues: true,
		Diagnostics: []planjson.Diagnostic{{
			Range: planjson.Range{File: "main.tf", Line: 2},
			Class: planjson.Class{Cause: planjson.UnknownValue},
		}},
		Changes: []planjson.Change{{
			Address:      address(t, "terraform_data.seed"),
			Action:       splitter.Create,
			After:        planjson.Values{},
			AfterUnknown: planjson.Values{"id": true},
		}},
		Prior: []planjson.Object{sourceWithDigest(t, "1")},
	}
	for _, text := range stored {
		run.Prior = append(run.Prior, planjson.Object{Address: address(t, text), Values: planjson.Values{}})
	}
	c := load(t, "main.tf", module)
	f, err := eval.New(c, eval.Evidence{Run: run}, providers.ResourceType)
	check(t, err)
	return prepare(Input{Config: c, Run: run, Forecast: f})
}

func TestNoSecondPlanUnlessItCanTellMore(t *testing.T) {
	for _, stored := range [][]string{nil, {"terraform_data.unrelated"}, {`terraform_data.keyed["old"]`}} {
		if p := previewOf(t, stored...); p != nil && len(p.hidden) > 0 {
			t.Errorf("a state of %v gets a preview plan", stored)
		}
	}
}

func TestStateHoldsOnlyWhatIsPlannedAfterItsMoves(t *testing.T) {
	p := previewOf(t, "x_server.user", "terraform_data.unrelated", `terraform_data.keyed["a"]`)
	p.MovedFrom = map[addrs.Instance]addrs.Instance{
		address(t, `terraform_data.keyed["a"]`): address(t, "module.old.terraform_data.counted[1]"),
	}
	text, err := p.trimState([]byte(`{"version": 4, "serial": 9, "outputs": {"password": {}}, "resources": [
		{"mode": "data", "type": "x_archive", "name": "source", "instances": [{}]},
		{"mode": "managed", "type": "terraform_data", "name": "unrelated", "instances": [{}]},
		{"module": "module.old", "mode": "managed", "type": "terraform_data", "name": "counted",
			"instances": [{"index_key": 0}, {"index_key": 1}]},
		{"mode": "managed", "type": "x_server", "name": "user",
			"instances": [{"attributes": {"id": 12345678901234567890}}]}]}`))
	check(t, err)
	objects, err := planjson.ReadState(strings.NewReader(string(text)))
	check(t, err)
	got := map[string]any{}
	for _, object := range objects {
		got[object.Address.String()] = object.Values["id"]
	}
	want := map[string]any{`terraform_data.keyed["a"]`: nil, "x_server.user": json.Number("12345678901234567890")}
	if diff := cmp.Diff(want, got); diff != "" || strings.Contains(string(text), "password") {
		t.Errorf("(-want +got):\n%s\nin %s", diff, text)
	}
}

func TestOnlyWhatHoldsForTheOriginalIsConfirmed(t *testing.T) {
	type values = planjson.Values
	unknownSize := values{"size": true, "id": true}
	replace := func(unknown values, paths ...planjson.Path) planjson.Change {
		return planjson.Change{Action: splitter.Replace, AfterUnknown: unknown, ReplacePaths: paths}
	}
	update := func(after, unknown values) planjson.Change {
		before := values{"name": "old", "size": "1", "id": "1"}
		return planjson.Change{Action: splitter.Update, Before: before, After: after, AfterUnknown: unknown}
	}

	for name, c := range map[string]struct {
		change planjson.Change
		digest string
		want   bool
	}{
		"no change": {change: planjson.Change{Action: splitter.NoOp}, want: true},
		"replaced by a known value": {
			change: replace(unknownSize, planjson.Path{"size"}, planjson.Path{"name"}),
			want:   true,
		},
		"replaced by the placeholder":    {change: replace(unknownSize, planjson.Path{"size"})},
		"updated by a known value":       {change: update(values{"name": "new"}, unknownSize), want: true},
		"updated by the placeholder":     {change: update(values{"name": "old"}, unknownSize)},
		"holds the path of the copy":     {change: update(values{"name": "/scratch/tree/x"}, nil)},
		"the two plans read differently": {change: update(values{"digest": "2"}, nil), digest: "2"},
		"known beside an unknown": {
			change: replace(values{"size": []any{values{"a": true}}}, planjson.Path{"size", "0", "b"}),
			want:   true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := previewOf(t, "x_server.user")
			c.change.Address = address(t, "x_server.user")
			p.scratch = "/scratch"
			p.inCopiedState = map[addrs.Instance]bool{c.change.Address: true}
			run := &planjson.Run{Changes: []planjson.Change{c.change}}
			if c.digest != "" {
				run.Prior = []planjson.Object{sourceWithDigest(t, c.digest)}
			}
			if got := p.read(run).Confirmed.Changes; len(got) == 1 != c.want {
				t.Errorf("confirmed %+v", got)
			}
		})
	}
}

func TestAnErrorThatIsNotFinalLeavesADoubt(t *testing.T) {
	for name, test := range map[string]struct {
		reported planjson.Diagnostic
		isDoubt  bool
	}{
		"a provider fails": {
			reported: planjson.Diagnostic{
				Address: address(t, "x_server.user"),
				Class:   planjson.Class{Cause: planjson.Unrecognized},
			},
			isDoubt: true,
		},
		"an error with no place": {reported: planjson.Diagnostic{Summary: "Rate exceeded"}, isDoubt: true},
		"a provider is not known yet": {
			reported: planjson.Diagnostic{Range: planjson.Range{File: addedFile, Line: 1}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			run := &planjson.Run{HasValues: true, Diagnostics: []planjson.Diagnostic{test.reported}}

			got := previewOf(t, "x_server.user").read(run)
			if len(got.Refusals) > 0 || (len(got.Doubts) > 0) != test.isDoubt {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestAPreviewThatCannotRunLeavesADoubt(t *testing.T) {
	got := previewOf(t, "x_server.user").couldNotRun(errors.New("Rate exceeded\nmore"))

	const want = "Could not confirm what happens to x_server.user: the preview plan could not be run (Rate exceeded)."
	if len(got.Doubts) != 1 || got.Doubts[0].Reason != want {
		t.Errorf("got %+v", got)
	}
}

func TestALocalValueThatWaitsForAnUpdateIsUnknownInTheCopy(t *testing.T) {
	c := load(t, "main.tf", `resource "x_server" "main" {}
locals { ip = x_server.main.ips[0] }
resource "x_record" "main" { ip = local.ip }`)
	run := &planjson.Run{
		HasValues:   true,
		Diagnostics: []planjson.Diagnostic{{Range: planjson.Range{File: "main.tf", Line: 2}}},
		Changes: []planjson.Change{
			{Address: address(t, "x_server.main"), Action: splitter.Update, After: planjson.Values{"ips": []any{}}},
		},
		Prior: []planjson.Object{{Address: address(t, "x_record.main"), Values: planjson.Values{}}},
	}
	f, err := eval.New(c, eval.Evidence{Run: run}, providers.ResourceType)
	check(t, err)

	local := c.Root.Locals["ip"]
	blocked := []graph.Blocked{{Node: local, Kind: splitter.BarrierUnknown}}
	p := prepare(Input{Config: c, Run: run, Forecast: f, Blocked: blocked})

	if !p.unknownSyntax[mainAttribute(local)] || p.pinned[local.Declaration] {
		t.Error("the local value is not made unknown, or is given keys as if it were a block")
	}
}
