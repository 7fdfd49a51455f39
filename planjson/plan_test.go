package planjson

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/splitter"
)

var asValues = cmp.Options{
	cmpopts.EquateComparable(Address{}, addrs.Block{}, Provider{}), cmp.AllowUnexported(Diagnostic{}),
}

// readSaved takes "" for an input that is not given.
func readSaved(log, plan string) (*Run, error) {
	var readers [2]io.Reader
	for i, text := range []string{log, plan} {
		if text != "" {
			readers[i] = strings.NewReader(text)
		}
	}
	return ReadSaved(readers[0], readers[1])
}

func mustRead(t *testing.T, log, plan string) *Run {
	t.Helper()
	run, err := readSaved(log, plan)
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func sibling(t testing.TB, stream, suffix string) string {
	t.Helper()
	return string(readFile(t, strings.TrimSuffix(stream, ".jsonl")+suffix))
}

func sorted(lines []string) []string { return slices.Sorted(slices.Values(lines)) }

func listChanges(run *Run) []string {
	var lines []string
	for _, c := range run.Changes {
		line := c.Address.String() + " " + c.Action.String()
		if !c.MovedFrom.IsZero() {
			line += " from " + c.MovedFrom.String()
		}
		for _, flag := range []struct {
			set  bool
			text string
		}{{c.Importing, " importing"}, {c.Deposed, " deposed"}, {c.CreatesFirst, " creates-first"}} {
			if flag.set {
				line += flag.text
			}
		}
		if !strings.HasSuffix(line, " no-op") {
			lines = append(lines, line)
		}
	}
	return sorted(lines)
}

func listObjects(objects []Object) []string {
	var lines []string
	for _, o := range objects {
		if lines = append(lines, o.Address.String()); o.Tainted {
			lines[len(lines)-1] += " tainted"
		}
	}
	return sorted(lines)
}

func find(t *testing.T, objects []Object, address string) Object {
	t.Helper()
	i := slices.IndexFunc(objects, func(o Object) bool { return o.Address.String() == address })
	if i < 0 {
		t.Fatalf("%s is not among %v", address, listObjects(objects))
	}
	return objects[i]
}

func same[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got, asValues); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

var (
	allChanges = []string{
		"data.local_file.deferred read",
		"local_file.vanished create",
		"terraform_data.created create",
		"terraform_data.deleted delete",
		"terraform_data.deposed delete deposed",
		"terraform_data.imported no-op importing",
		"terraform_data.imported_updated update importing",
		"terraform_data.new_name no-op from terraform_data.old_name",
		"terraform_data.new_name_updated update from terraform_data.old_name_updated",
		"terraform_data.replaced replace",
		"terraform_data.replaced_first replace creates-first",
		"terraform_data.tainted replace",
		"terraform_data.updated update",
	}
	unmoved = []string{
		`module.item["$${x}"].terraform_data.part[0]`,
		`module.item["a \"b\": c will be created"].terraform_data.part[0]`,
		"random_integer.large", "terraform_data.deleted", "terraform_data.deposed", "terraform_data.kept",
		"terraform_data.replaced", "terraform_data.replaced_first", "terraform_data.tainted tainted",
		"terraform_data.updated",
	}
	allPrior = sorted(append([]string{
		"data.local_file.read", "terraform_data.imported", "terraform_data.imported_updated",
		"terraform_data.new_name", "terraform_data.new_name_updated",
	}, unmoved...))
)

func TestPlanGivesReasonsAndMarks(t *testing.T) {
	changes := map[string]Change{}
	for _, c := range mustRead(t, "", recorded(t, "marks/terraform-1.15.5.plan.json")).Changes {
		changes[c.Address.String()] = c
	}
	secret, open := changes["terraform_data.secret"], changes["terraform_data.open"]
	same(t, "replace paths", []Path{{"triggers_replace"}}, secret.ReplacePaths)
	same(t, "reason", "replace_because_cannot_update", string(secret.Reason))
	same[any](t, "before", Values{"password": true}, secret.BeforeSensitive["input"])
	same[any](t, "after", Values{"password": true}, secret.AfterSensitive["input"])
	same(t, "no marks", nil, open.AfterSensitive)
}

func TestStatesGiveSensitiveMarks(t *testing.T) {
	prior := mustRead(t, "", recorded(t, "marks/terraform-1.15.5.plan.json")).Prior
	stored, err := ReadState(strings.NewReader(recorded(t, "marks/terraform-1.15.5.state.json")))
	if err != nil {
		t.Fatal(err)
	}
	same(t, "no marks", []Values{nil, nil}, []Values{prior[0].Sensitive, stored[0].Sensitive})
	same[any](t, "in the plan", Values{"password": true}, prior[1].Sensitive["input"])
	same[any](t, "in the state file", true, stored[1].Sensitive["input"])
}

func TestEveryKindOfChangeFromEveryForm(t *testing.T) {
	for _, path := range recordings(t, "changes/*.jsonl") {
		forms := [][2]string{{".jsonl", ".plan.json"}, {".txt", ".plan.json"}, {".jsonl"}, {".txt"}, {".no-color.txt"}}
		for _, form := range forms {
			t.Run(fmt.Sprint(path[strings.LastIndexAny(path, `/\`)+1:], form), func(t *testing.T) {
				plan, want := "", slices.Clone(allChanges)
				if form[1] != "" {
					plan = sibling(t, path, form[1])
				} else if form[0] == ".jsonl" {
					// The stream does not say which half of a replacement comes first.
					want[10] = "terraform_data.replaced_first replace"
				}
				run := mustRead(t, sibling(t, path, form[0]), plan)
				same(t, "changes", want, listChanges(run))
				same(t, "prior", allPrior, listObjects(run.Prior))
				same(t, "HasValues", plan != "", run.HasValues)
				same(t, "id", any("9007199254740993"), find(t, run.Prior, "random_integer.large").Values["id"])
				if form[0] == ".jsonl" && !strings.HasSuffix(path, run.Engine+"-"+run.Version+".jsonl") {
					t.Errorf("the engine is %q %q", run.Engine, run.Version)
				}
			})
		}
	}
}

func TestForget(t *testing.T) {
	for _, path := range recordings(t, "forget/*.jsonl") {
		for _, form := range []string{".jsonl", ".txt", ".no-color.txt"} {
			same(t, path+form, []string{"terraform_data.forgotten forget"},
				listChanges(mustRead(t, sibling(t, path, form), "")))
		}
		same(t, path, []string{"terraform_data.forgotten forget"},
			listChanges(mustRead(t, "", sibling(t, path, ".plan.json"))))
	}
}

// No released Terraform plans this yet, so the test changes the actions of a recorded plan.
func TestCreateAndForgetIsAReplacementThatDestroysNothing(t *testing.T) {
	recorded := sibling(t, recordings(t, "forget/*.jsonl")[0], ".plan.json")

	for _, actions := range []string{`["create","forget"]`, `["forget","create"]`} {
		run := mustRead(t, "", strings.ReplaceAll(recorded, `["forget"]`, actions))

		forgetting := lists.Filter(run.Changes, func(c Change) bool { return c.ForgetsOld })
		if len(forgetting) != 1 || forgetting[0].Action != splitter.Replace {
			t.Errorf("%s gives %v, want one replacement that forgets its old object", actions, listChanges(run))
		}
	}
}

func TestEphemeralResourcesAreNeitherChangesNorObjects(t *testing.T) {
	for _, path := range recordings(t, "ephemeral/*.jsonl") {
		for _, form := range []string{".jsonl", ".txt", ".no-color.txt"} {
			for _, plan := range []string{"", sibling(t, path, ".plan.json")} {
				run := mustRead(t, sibling(t, path, form), plan)
				same(t, path+form, []string{"data.local_file.scoped read", "terraform_data.length create"},
					listChanges(run))
				if prior := strings.Join(listObjects(run.Prior), " "); strings.Contains(prior, "ephemeral") {
					t.Errorf("%s%s: the prior state holds %s", path, form, prior)
				}
			}
		}
	}
}

func TestPlansThatChangeNoResource(t *testing.T) {
	for _, path := range append(recordings(t, "no-changes/*.jsonl"), recordings(t, "outputs-only/*.jsonl")...) {
		for _, form := range []string{".jsonl", ".txt", ".no-color.txt"} {
			for _, plan := range []string{"", sibling(t, path, ".plan.json")} {
				run := mustRead(t, sibling(t, path, form), plan)
				if len(listChanges(run))+len(run.Errors()) > 0 {
					t.Errorf("%s as %s: got %+v", path, form, run)
				}
			}
		}
	}
}

func TestValues(t *testing.T) {
	text := recorded(t, "changes/terraform-1.15.5.plan.json")
	run := mustRead(t, "", text)
	same(t, "variables", Values{"size": json.Number("3")}, run.Variables)
	same(t, "a large number", any(json.Number("9007199254740993")),
		find(t, run.Prior, "random_integer.large").Values["max"])
	updated := find(t, run.Prior, "terraform_data.updated")
	same(t, "dependencies", "[terraform_data.kept]", fmt.Sprint(updated.DependsOn))
	same(t, "provider", Provider{Type: "terraform"}, updated.Provider)
	change := run.Changes[slices.IndexFunc(run.Changes, func(c Change) bool { return c.Address == updated.Address })]
	same(t, "values", []any{"old", "new", true}, []any{
		change.Before["input"], change.After["input"], change.AfterUnknown["output"],
	})

	for _, from := range []*Run{run, mustStream(t, []byte(recorded(t, "changes/terraform-1.15.5.jsonl")))} {
		same(t, "vanished", []string{"local_file.vanished"}, listObjects(from.Vanished))
	}

	streamed := &Run{}
	if err := streamed.AddPlanJSON(strings.NewReader(text)); err != nil {
		t.Fatal(err)
	}
	same(t, "AddPlanJSON", run, streamed)
}

func TestReadState(t *testing.T) {
	want := sorted(append([]string{"local_file.vanished", "terraform_data.old_name", "terraform_data.old_name_updated"},
		unmoved...))
	for _, path := range recordings(t, "changes/*.state.json") {
		objects, err := ReadState(strings.NewReader(string(readFile(t, path))))
		if err != nil {
			t.Fatal(err)
		}
		same(t, path, want, listObjects(objects))
		large := find(t, objects, "random_integer.large")
		same(t, "a large number", any(json.Number("9007199254740993")), large.Values["max"])
		same(t, "provider", Provider{Type: "random"}, large.Provider)
		same(t, "dependencies", "[terraform_data.kept]",
			fmt.Sprint(find(t, objects, "terraform_data.updated").DependsOn))
	}
	for text, want := range map[string]string{
		"\r\n": "", `{"version":4}`: "",
		`{"version":4,"resources":[`:    "not what",
		`{"format_version":"1.0"}`:      "has no version",
		`{"version":3,"modules":[]}`:    "format 3",
		`{"encrypted_data":"c2VjcmV0"}`: "has no version",
		`{"version":4,"resources":[{"mode":"managed","type":"a","name":"b","instances":[{"index_key":-1}]}]}`: "not an instance key",
	} {
		objects, err := ReadState(strings.NewReader(text))
		if objects != nil || (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, %v; want %q", text, objects, err, want)
		}
	}
}

func TestProviderAddresses(t *testing.T) {
	inner := addrs.Module{}.Child("a").Child("b")
	for text, want := range map[string]Provider{
		`provider["example.com/alekc/kubectl"]`:                      {Type: "kubectl"},
		`module.a.module.b.provider["example.com/x/helm"].east`:      {Module: inner, Type: "helm", Alias: "east"},
		`provider["example.com/hashicorp/aws"].by_region["eu.west"]`: {Type: "aws", Alias: "by_region"},
	} {
		got, _ := parseProvider(text)
		same(t, text, want, got)
	}
}

func TestStateFileIsWrittenBackWithNewKeys(t *testing.T) {
	const (
		head = `{"version":4,"terraform_version":"1.15.5","serial":9007199254740993,"lineage":"x",` +
			`"resources":[{"module":"module.m[0]","mode":"managed","type":"a","name":"b","instances":[`
		tail = `]}]}`

		stored = `{"attributes":{"n":9007199254740993},"future":[1],"index_key":0},{"index_key":"old"},{"status":""}`
		moved  = `{"attributes":{"n":9007199254740993},"future":[1],"index_key":"new"},{},{"index_key":2,"status":""}`
	)

	state, err := ParseStateFile([]byte(head + stored + tail))
	if err != nil {
		t.Fatal(err)
	}

	objects, err := state.Objects()
	if err != nil {
		t.Fatal(err)
	}
	want := []string{"module.m[0].a.b", `module.m[0].a.b["old"]`, "module.m[0].a.b[0]"}
	same(t, "addresses", want, listObjects(objects))

	instances := state.Resources[0].Instances
	instances[0].Key = addrs.StringKey("new")
	instances[1].Key = addrs.Key{}
	instances[2].Key = addrs.IntKey(2)

	written, err := json.Marshal(state)
	if err != nil {
		t.Fatal(err)
	}
	same(t, "state", head+moved+tail, string(written))
}

func TestPlanWithModulesPastTheDepthLimit(t *testing.T) {
	modules := strings.Repeat(`{"child_modules":[`, maxModuleDepth+2) + strings.Repeat(`]}`, maxModuleDepth+2)
	plan := `{"format_version":"1.2","planned_values":{},"prior_state":{"values":{"root_module":` + modules + `}}}`

	err := new(Run).AddPlanJSON(strings.NewReader(plan))
	if err == nil || !strings.Contains(err.Error(), "nested more than 500 deep") {
		t.Errorf("got %v", err)
	}
}
