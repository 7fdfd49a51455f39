package render_test

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"tfsplit/render"
	"tfsplit/splitter"
)

// taggedPlan changes a tag on each resource of each module, and one depends_on makes a stage of that.
func taggedPlan(modules, resources int) *splitter.Plan {
	plan := planOf([]string{})
	first := &plan.Stages[0]
	for m := range modules {
		module := fmt.Sprintf("module.part_%02d", m)
		first.Targets = append(first.Targets, module)
		for r := range resources {
			address := fmt.Sprintf("%s.aws_type_%d.name_%d", module, r%7, r)
			first.Changes = append(first.Changes, splitter.Change{Address: address, Action: splitter.Update, Attributes: splitter.NewAttributes("tags")})
			for c := range 3 {
				first.Reasons = append(first.Reasons, splitter.Reason{
					Kind: splitter.BarrierProvider, Supplier: address, Consumer: fmt.Sprint("kubernetes_manifest.m", c), ConsumerAt: at("apps.tf", 1+c),
					ConsumerStage: 2, Evidence: splitter.Proven, Observed: true, Cause: 1,
					Detail: "uses provider.kubernetes, which has a configuration that is not known yet",
				})
			}
		}
	}
	plan.Causes = []splitter.Cause{{
		Kind: splitter.CauseDependsOn, Subject: "data.aws_eks_cluster.main", At: at("main.tf", 18), WaitsFor: first.Targets[:1],
		Detail: "the depends_on of data.aws_eks_cluster.main defers its read while module.part_00 has changes",
		Remedy: "remove that depends_on, or narrow it to what the read cannot do without.",
	}}
	return plan
}

func verbose(t *testing.T, plan *splitter.Plan) string {
	t.Helper()
	var out bytes.Buffer
	if err := render.Write(&out, render.Text, render.Options{Verbose: true}, plan); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("no %q in:\n%.4000s", part, text)
		}
	}
}

func TestSixtyResourcesWithOneCauseFitOnAScreen(t *testing.T) {
	for _, modules := range []int{1, 2, 6, 20} {
		plan := taggedPlan(modules, 60/modules)
		text := written(t, render.Text, plan)
		if lines := strings.Count(text, "\n"); lines > 45 || strings.Count(text, "main.tf:18") != 1 {
			t.Errorf("%d modules take %d lines, or the cause is not there once:\n%s", modules, lines, text)
		}
		wantAll(t, text, "(tags)", "To remove stage 1")
	}
}

func TestEveryTopLevelModuleIsCounted(t *testing.T) {
	plan := taggedPlan(40, 25)
	for _, format := range []render.Format{render.Text, render.Markdown} {
		text := written(t, format, plan)
		for _, module := range plan.Stages[0].Targets {
			if !regexp.MustCompile(module + "`?: 25 resources").MatchString(text) {
				t.Fatalf("%s does not count %s:\n%s", format, module, text)
			}
		}
	}
}

func TestSmallModuleKeepsItsAddressesBesideALargeOne(t *testing.T) {
	plan := taggedPlan(1, 500)
	for i := range plan.Stages[0].Changes {
		plan.Stages[0].Changes[i].Attributes = splitter.NewAttributes(fmt.Sprint("attribute_", i))
	}
	plan.Stages[0].Changes = append(plan.Stages[0].Changes, changes(splitter.Create, "module.zone.a.b", "module.zone.a.c")...)
	wantAll(t, written(t, render.Text, plan), "more)\n", "+ module.zone.a.b\n", "+ module.zone.a.c\n")
}

func TestHarmComesFirst(t *testing.T) {
	plan := taggedPlan(40, 25)
	for i := range 10 {
		plan.Warnings = append(plan.Warnings, splitter.Warning{Kind: splitter.WarnHarm, Message: "Take care."})
		plan.Stages[1].Changes = append(plan.Stages[1].Changes,
			splitter.Change{Address: fmt.Sprintf("z.db[%d]", i), Action: splitter.Replace, Attributes: splitter.NewAttributes("engine")})
	}
	top := strings.Join(strings.Split(written(t, render.Text, plan), "\n")[:15], "\n")
	for i := range 10 {
		wantAll(t, top, fmt.Sprintf("-/+ z.db[%d] (forced by engine) [stage 2, planned]", i))
	}
}

func TestNothingIsCutThatDestroysOrUnderVerbose(t *testing.T) {
	plan := hugePlan(2000)
	short, long := written(t, render.Text, plan), verbose(t, plan)
	for _, stage := range plan.Stages {
		wantAll(t, long, stage.Targets...)
		for _, change := range stage.Changes {
			if wantAll(t, long, " "+change.Address); change.Action.Destroys() {
				wantAll(t, short, change.Address)
			}
		}
		for _, reason := range stage.Reasons {
			wantAll(t, long, reason.Consumer+" ")
		}
	}
	if strings.Contains(long, "--verbose") {
		t.Error("the verbose review says that it is shortened")
	}
}

func TestGapChangesTheHeadline(t *testing.T) {
	plan := planOf()
	plan.Gaps = []splitter.Gap{{Kind: splitter.GapModule, Message: "module.eks is not installed."}}
	for _, format := range []render.Format{render.Text, render.Markdown} {
		text := written(t, format, plan)
		if wantAll(t, text, "Cannot tell", "is not installed"); strings.Contains(text, "is enough") {
			t.Errorf("%s:\n%s", format, text)
		}
	}
}

func TestStepIsShownInFullAsText(t *testing.T) {
	plan := planOf()
	command := "echo '```' </details>\n" + strings.Repeat("x", 9000)
	plan.Steps = []splitter.Step{{Name: `a "]--> b`, Kind: splitter.StepUntil, Text: command, After: []string{"a.b"}, Before: []string{"a.c"}}}
	wantAll(t, written(t, render.Text, plan), strings.ReplaceAll(command, "\n", "\n      "), "not due now")
	wantAll(t, written(t, render.Markdown, plan), "````sh\n"+command+"\n````\n")
	wantAll(t, written(t, render.Mermaid, plan), `[/"Step a #34;#93;#45;#45;#62; b"/]`)
}

func TestMarkdownFoldsOnlyTheLists(t *testing.T) {
	text := written(t, render.Markdown, savedPlan(t, 2))
	open := regexp.MustCompile(`(?s)<details>.*?</details>`).ReplaceAllString(text, "")
	wantAll(t, open, "stages are needed", "aws_instance.bastion", "cidr_block", "providers.tf:3", "docker push")
	if wantAll(t, text, "tags_all"); strings.Contains(open, "tags_all") {
		t.Errorf("an update is not folded:\n%s", text)
	}
}

func TestDiagramGroupsByModule(t *testing.T) {
	text := written(t, render.Mermaid, taggedPlan(4, 25))
	wantAll(t, text, `["module.part_03<br>25 to change"]`, "depends_on at main.tf#58;18")
	text = written(t, render.Mermaid, taggedPlan(50, 2))
	if wantAll(t, text, "other modules<br>90 to change in 45 modules", "more arrows"); strings.Count(text, "\n") > 30 {
		t.Errorf("the diagram is crowded:\n%s", text)
	}
}
