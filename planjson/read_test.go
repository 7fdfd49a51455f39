package planjson

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
	"testing"
)

// varyingText differs between two runs of one case.
var varyingText = regexp.MustCompile(`127\.0\.0\.1:\d+|Lock Info: .* UTC|(?:terraform_data\.[ab](?:, | |\b))+`)

// reindent also sorts the keys.
func reindent(t *testing.T, text string) string {
	t.Helper()
	var doc Values
	if err := newDecoder([]byte(text)).Decode(&doc); err != nil {
		t.Fatal(err)
	}
	indented, err := json.MarshalIndent(doc, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	return string(indented)
}

func without(text, part string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		if !strings.Contains(line, part) {
			b.WriteString(line)
		}
	}
	return b.String()
}

func upTo(text, part string) string {
	before, _, _ := strings.Cut(text, part)
	return before
}

func TestSavedInputThatIsRefused(t *testing.T) {
	get := func(name, suffix string) string { return recorded(t, name+"/terraform-1.15.5"+suffix) }
	var (
		stream, human, plan = get("changes", ".jsonl"), get("changes", ".txt"), get("changes", ".plan.json")
		state               = get("changes", ".state.json")
		failedStream        = get("unknown", ".jsonl")
		failedHuman         = get("unknown", ".txt")
		failedPlain         = get("unknown", ".no-color.txt")
		failedPlan          = get("unknown", ".plan.json")
	)
	const zip = "PK\x03\x04\x14\x00\x08\x00\x08\x00\x00\x00\x00\x00tfplan"
	for name, c := range map[string]struct{ log, plan, want string }{
		"nothing":                {"", "", "neither"},
		"swapped":                {plan, stream, "swapped"},
		"a stream as the plan":   {"", stream, "swapped"},
		"text as the plan":       {stream, human, "swapped"},
		"a plan file as the log": {zip, "", "binary plan file"},
		"a plan file":            {stream, zip, "binary plan file"},
		"a state as the log":     {state, "", "is a state"},
		"a state file":           {stream, state, "is a state"},
		"a shown state": {
			stream, `{"format_version":"1.0","terraform_version":"1.15.5","values":{"root_module":{}}}`, "is a state",
		},
		"a shown empty state":    {stream, `{"format_version":"1.0"}`, "is a state"},
		"a stage plan":           {"", `{"format_version": 1, "stages": []}`, "tfsplit render"},
		"validate":               {`{"format_version": "1.0", "valid": true, "error_count": 0}`, "", "validate -json"},
		"encrypted":              {"", `{"serial":1,"lineage":"x","meta":{},"encrypted_data":"eA=="}`, "encrypted"},
		"gzip":                   {"\x1f\x8b\x08", "", "unpack"},
		"a program":              {"\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00", "", "not text"},
		"an empty log":           {" \r\n", "", "the log is empty"},
		"an empty plan":          {stream, "\uFEFF", "the plan is empty"},
		"other JSON":             {stream, `{"a": 1}`, "not the output of Terraform"},
		"other text":             {"all: build\n\tgo build\n", "", "holds no plan"},
		"another tool's error":   {"Error: chart not found\n", "", "holds no plan"},
		"a job that never plans": {gitlabJob(""), "", "holds no plan"},
		"a stream through jq":    {reindent(t, stream), "", "exactly as it was printed"},
		"a newer plan": {
			"", strings.Replace(plan, `"format_version":"1.`, `"format_version":"2.`, 1), "cannot read",
		},
		"a newer action": {
			strings.Replace(stream, `"action":"create"`, `"action":"conjure"`, 1), "", `would "conjure"`,
		},
		"a newer heading": {
			strings.Replace(human, " will be updated in-place", " will be conjured", 1), "", "conjured",
		},
		"a damaged plan": {
			"", strings.Replace(plan, `"resource_changes":[`, `"resource_changes":[7,`, 1), "damaged",
		},
		"two plan documents": {"", plan + failedPlan, "several"},

		"a stream with no head":     {without(failedStream, `"type":"version"`), "", "first message"},
		"a stream with no end":      {without(stream, "change_summary"), "", "cut off"},
		"a stream with a gap":       {without(stream, "terraform_data.created"), "", "cut off or filtered"},
		"a stream cut in a line":    {failedStream[:len(failedStream)-40], "", "cut off"},
		"a stream cut before error": {without(failedStream, `"diagnostic"`), failedPlan, "log is cut off"},
		"text with no end":          {upTo(human, "terraform_data.tainted\x1b"), "", "cut off"},
		"text with no head":         {human[len(upTo(human, "terraform_data.tainted\x1b")):], "", "cut off"},
		"text cut in a box":         {upTo(failedHuman, "cannot determine"), "", "middle of an error"},
		"text cut after a heading":  {upTo(failedPlain, "\nThe \""), "", "middle of an error"},
		"standard output alone":     {upTo(failedHuman, boxTop), "", "2>&1"},
		"a job log at its limit":    {failedHuman + "Job's log exceeded limit of 4194304 bytes.\n", "", "size limit"},
		"a crash":                   {stream + "!!!!!! TERRAFORM CRASH !!!!!!\n", "", "crashed"},

		"two streams":                 {failedStream + stream, "", "several plans"},
		"one and a half streams":      {stream + without(stream, "change_summary"), "", "several plans"},
		"two texts":                   {human + failedHuman, "", "several plans"},
		"two failed texts":            {failedPlain + failedPlain, "", "several plans"},
		"an error, then a plan":       {get("variable", ".txt") + human, "", "several plans"},
		"an error, then no change":    {get("module-new", ".txt") + get("no-changes", ".txt"), "", "several plans"},
		"a stream, then another text": {stream + failedHuman, "", "several plans"},
		"a targeted stream":           {get("targeted", ".jsonl"), "", "targeted"},
		"a targeted text":             {get("targeted", ".no-color.txt"), "", "targeted"},
		"a targeted plan":             {"", get("targeted", ".plan.json"), "targeted"},
		"compact warnings":            {human + "\nWarnings:\n\n- Resource targeting is in effect\n", "", "targeted"},
		"a move left out":             {get("move-excluded", ".jsonl"), "", "targeted"},
		"an interrupted stream":       {get("interrupted", ".jsonl"), "", "interrupted"},
		"an interrupted text":         {get("interrupted", ".txt"), "", "interrupted"},
		"an apply's stream":           {get("apply", ".jsonl"), "", "apply"},
		"an apply's text":             {get("apply", ".txt"), "", "apply"},
		"a failed plan alone":         {"", failedPlan, "give the log"},
		"a plan of 1.5.7 alone":       {"", recorded(t, "unknown/terraform-1.5.7.plan.json"), "does not say whether"},
		"errors with a good plan":     {failedStream, plan, "not from the same run"},
		"other changes":               {stream, get("no-changes", ".plan.json"), "not from the same run"},
		"another version": {
			stream, recorded(t, "changes/terraform-1.9.8.plan.json"), "not from the same run",
		},
		"another address": {
			strings.ReplaceAll(stream, "terraform_data.created", "terraform_data.other"), plan, "only the log has",
		},
	} {
		if run, err := readSaved(c.log, c.plan); run != nil || err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want an error with %q", name, err, c.want)
		}
	}
}

func TestFailedPlansAreNotTakenForCutOff(t *testing.T) {
	refused := map[string]bool{
		"targeted":             true,
		"move-excluded":        true,
		"interrupted":          true,
		"apply":                true,
		"renamed":              true,
		"webhook":              true,
		"schema-apply":         true,
		"dropped-version-helm": true,
	}
	for _, path := range append(recordings(t, "*/*.jsonl"), recordings(t, "*/*.txt")...) {
		if _, err := ReadSaved(bytes.NewReader(readFile(t, path)), nil); (err != nil) != refused[caseOf(path)] {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

// Wherever a failed plan's log is cut, it is refused, has an error, or says that it may be cut.
func TestNoPartOfAFailedPlanPassesForSuccess(t *testing.T) {
	if testing.Short() {
		t.Skip("it reads every recording many times")
	}

	for _, suffix := range []string{".jsonl", ".txt", ".no-color.txt"} {
		text := recorded(t, "unknown/terraform-1.15.5"+suffix)
		for end := 1; end < min(len(text), 2500); end++ {
			if run, err := readSaved(text[:end], ""); err == nil && len(run.Errors()) == 0 && len(run.Omissions) == 0 {
				t.Fatalf("this passes for a plan that succeeded:\n%s", text[:end])
			}
		}
	}
}

func TestEveryPartOfAPlanIsRefused(t *testing.T) {
	plan := strings.TrimSpace(recorded(t, "unknown/terraform-1.15.5.plan.json"))
	for end := len(`{"format_version":"`); end < len(plan); end += 7 {
		_, err := readShownPlan(strings.NewReader(plan[:end]))
		if err == nil || !strings.Contains(err.Error(), "cut off") {
			t.Fatalf("cut at %d: got %v", end, err)
		}
	}
}

func TestReadStreamTakesAStagesPlan(t *testing.T) {
	run := mustStream(t, []byte(recorded(t, "targeted/tofu-1.11.5.jsonl")))
	same(t, "Targeted", true, run.Targeted)
	same(t, "changes", []string{"terraform_data.target create"}, listChanges(run))
	same(t, "no output", &Run{}, mustStream(t, nil))
}

func TestPlanPrintedBothWays(t *testing.T) {
	stream := recorded(t, "changes/terraform-1.15.5.jsonl")
	same(t, "run", mustRead(t, stream, ""), mustRead(t, stream+recorded(t, "changes/terraform-1.15.5.txt"), ""))
}
