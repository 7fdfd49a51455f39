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

var reviewFormats = []render.Format{render.Text, render.Markdown}

// taggedPlan changes a tag on each resource of each module, and one depends_on makes a stage of that.
func taggedPlan(modules, resources int) *splitter.Plan {
	plan := planOf([]string{})
	first := &plan.Stages[0]

	for m := range modules {
		module := fmt.Sprintf("module.part_%02d", m)
		first.Targets = append(first.Targets, module)

		for r := range resources {
			address := fmt.Sprintf("%s.aws_type_%d.name_%d", module, r%7, r)
			first.Changes = append(first.Changes, updateOf(address, "tags"))

			for c := range 3 {
				first.Reasons = append(first.Reasons, splitter.Reason{
					Kind:          splitter.BarrierProvider,
					Supplier:      address,
					Consumer:      fmt.Sprint("kubernetes_manifest.m", c),
					ConsumerAt:    at("apps.tf", 1+c),
					ConsumerStage: 2,
					Evidence:      splitter.Proven,
					Observed:      true,
					Cause:         1,
					Detail:        "uses provider.kubernetes, which has a configuration that is not known yet",
				})
			}
		}
	}

	plan.Causes = []splitter.Cause{{
		Kind:     splitter.CauseDependsOn,
		Subject:  "data.aws_eks_cluster.main",
		At:       at("main.tf", 18),
		WaitsFor: first.Targets[:1],
		Detail: "the depends_on of data.aws_eks_cluster.main delays its read until apply, " +
			"because module.part_00 has changes",
		Remedy: "remove the depends_on, or list in it only what the data source really needs.",
	}}

	return plan
}

func updateOf(address, attribute string) splitter.Change {
	return splitter.Change{Address: address, Action: splitter.Update, Attributes: []string{attribute}}
}

// zonesPlan creates zones in stage 1, and in stage 2 the records whose keys are the zones' ids.
func zonesPlan(zones int) *splitter.Plan {
	plan := planOf([]string{})
	first := &plan.Stages[0]

	for n := 1; n <= zones; n++ {
		zone := fmt.Sprint("terraform_data.zone", n)
		first.Targets = append(first.Targets, zone)
		first.Reasons = append(first.Reasons, splitter.Reason{
			Kind:          splitter.BarrierUnknown,
			Supplier:      zone,
			Consumer:      fmt.Sprint("terraform_data.records", n),
			ConsumerStage: 2,
			Evidence:      splitter.Proven,
			Detail:        "has a for_each whose keys are not known yet",
			Cause:         n,
		})
		plan.Causes = append(plan.Causes, splitter.Cause{
			Kind:    splitter.CauseAttribute,
			Subject: zone,
			At:      at("main.tf", n),
			Detail:  "the id of " + zone + " is not known until it is created",
			Remedy:  "use fixed for_each keys.",
		})
	}
	first.Changes = changes(splitter.Create, first.Targets...)

	return plan
}

// planWithEveryStageKind replaces a network under servers that cannot be planned
// yet. The run is partial, and has a policy.
func planWithEveryStageKind() *splitter.Plan {
	const (
		network = "aws_vpc.main"
		server  = `aws_instance.web["a"]`
	)

	plan := planOf([]string{"aws_instance.web"}, []string{network})
	plan.Run.Replace = []string{network}
	plan.Run.Targets = []string{"aws_instance.web"}
	plan.Run.Policy = []string{"conftest test -"}

	plan.Stages[0].Kind = splitter.DestroyStage
	plan.Stages[0].Precedes = []string{network}
	plan.Stages[0].Changes = changes(splitter.Delete, server)

	plan.Stages[1].Replace = []string{network}
	plan.Stages[1].Changes = changes(splitter.Replace, network)
	plan.Stages[1].Reasons = []splitter.Reason{{
		Kind:          splitter.BarrierUnknown,
		Supplier:      network,
		SupplierAt:    at("main.tf", 1),
		Consumer:      "aws_instance.web",
		ConsumerAt:    at("main.tf", 9),
		ConsumerStage: 3,
		Evidence:      splitter.Proven,
		Observed:      true,
		Detail:        "has a for_each whose keys are not known yet",
	}}

	plan.Stages[2].Targets = plan.Run.Targets
	plan.Stages[2].Changes = []splitter.Change{{Address: server, Action: splitter.Create, Forecast: true}}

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

func wantTimes(t *testing.T, text, part string, want int) {
	t.Helper()

	if got := strings.Count(text, part); got != want {
		t.Errorf("%q is there %d times, want %d, in:\n%.4000s", part, got, want, text)
	}
}

func TestReviewHasHarmThenStagesThenReasons(t *testing.T) {
	for _, format := range reviewFormats {
		text := written(t, format, planWithEveryStageKind())

		if !regexp.MustCompile(`(?s)estroys or replaces 2 objects.*Targets.*Why stage 2 is needed`).MatchString(text) {
			t.Errorf("%s has its parts in another order:\n%s", format, text)
		}
	}
}

func TestSixtyResourcesWithOneCauseFitOnAScreen(t *testing.T) {
	for _, modules := range []int{1, 2, 6, 20} {
		text := written(t, render.Text, taggedPlan(modules, 60/modules))

		// Each module is a target, and a target always has a line.
		lines := strings.Count(text, "\n") - modules
		if lines > 40 {
			t.Errorf("%d modules take %d lines besides their targets:\n%s", modules, lines, text)
		}
		wantTimes(t, text, "main.tf:18", 1)
		wantAll(t, text, "(tags)")
	}
}

func TestTargetsAreNamedAndTheirCauseIsGivenOnce(t *testing.T) {
	plan := zonesPlan(30)

	for _, format := range reviewFormats {
		text := written(t, format, plan)

		for _, target := range plan.Stages[0].Targets {
			if !regexp.MustCompile(regexp.QuoteMeta(target) + "(\n|`<br>|` \\|)").MatchString(text) {
				t.Fatalf("%s does not name the target %s:\n%s", format, target, text)
			}
		}
		wantTimes(t, text, "is not known until it is created", 1)
		wantTimes(t, text, "and 26 more", 2)
	}
	wantAll(t, written(t, render.Text, plan), "+ terraform_data.zone*: 30 resources")
}

func TestVeryManyTargetsAreCountedByBlock(t *testing.T) {
	text := written(t, render.Text, hugePlan(2000))

	wantTimes(t, text, ": 5 instances\n", 200)
}

func TestRemedyIsGivenOnceAndOnlyIfVerbose(t *testing.T) {
	plan := zonesPlan(30)

	short := written(t, render.Text, plan)
	wantTimes(t, short, "use fixed for_each keys", 0)
	wantAll(t, short, "how a stage could be avoided")

	long := verbose(t, plan)
	wantTimes(t, long, "use fixed for_each keys", 1)
	wantAll(t, long, "To remove stage 1: ", "Cause: terraform_data.zone30 (main.tf:30)\n")

	plan.Causes[0].Remedy = ""
	wantAll(t, verbose(t, plan), "To remove these causes: ")
}

func TestEveryTopLevelModuleIsCounted(t *testing.T) {
	plan := taggedPlan(40, 25)

	for _, format := range reviewFormats {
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
	stage := &plan.Stages[0]
	for i := range stage.Changes {
		stage.Changes[i].Attributes = []string{fmt.Sprint("attribute_", i)}
	}
	stage.Changes = append(stage.Changes, changes(splitter.Create, "module.zone.a.b", "module.zone.a.c")...)

	wantAll(t, written(t, render.Text, plan), "more)\n", "+ module.zone.a.b\n", "+ module.zone.a.c\n")
}

func TestAdditionsAreFoldedBeforeUpdates(t *testing.T) {
	plan := planOf()
	stage := &plan.Stages[0]
	for i := range 10 {
		stage.Changes = append(stage.Changes, changes(splitter.Create, fmt.Sprint("module.app.new.r", i))...)
	}
	for i := range 20 {
		stage.Changes = append(stage.Changes, updateOf(fmt.Sprint("module.app.old.r", i), fmt.Sprint("attribute_", i)))
	}

	text := written(t, render.Text, plan)

	wantTimes(t, text, "~ module.app.old.r", 20)
	wantAll(t, text, "(attribute_19)\n    + module.app.new.*: 10 resources\n")
}

func TestModulesAreFoldedBeforeTheRootModuleLosesItsNames(t *testing.T) {
	plan := planOf()
	stage := &plan.Stages[0]
	for i := range 8 {
		stage.Changes = append(stage.Changes, changes(splitter.Create, fmt.Sprintf("type_%d.this", i))...)
	}
	for _, module := range []string{"module.a", "module.b", "module.c", "module.d", "module.e", "module.f"} {
		added := changes(splitter.Create, module+".x.this", module+".y.this", module+".z.this")
		stage.Changes = append(stage.Changes, added...)
	}

	text := written(t, render.Text, plan)

	wantTimes(t, text, "+ type_", 8)
	wantAll(t, text, "+ module.a: 3 resources\n")
}

func TestHarmComesFirst(t *testing.T) {
	plan := taggedPlan(40, 25)
	for i := range 10 {
		plan.Warnings = append(plan.Warnings, splitter.Warning{Kind: splitter.WarnHarm, Message: "Take care."})
		plan.Stages[1].Changes = append(plan.Stages[1].Changes, splitter.Change{
			Address:    fmt.Sprintf("z.db[%d]", i),
			Action:     splitter.Replace,
			Attributes: []string{"engine"},
		})
	}

	lines := strings.Split(written(t, render.Text, plan), "\n")
	top := strings.Join(lines[:15], "\n")

	for i := range 10 {
		wantAll(t, top, fmt.Sprintf("-/+ z.db[%d] (forced by engine) [stage 2, planned]", i))
	}
}

func TestNothingIsCutThatDestroysOrUnderVerbose(t *testing.T) {
	plan := hugePlan(2000)
	short := written(t, render.Text, plan)
	long := verbose(t, plan)

	for _, stage := range plan.Stages {
		wantAll(t, long, stage.Targets...)

		for _, change := range stage.Changes {
			wantAll(t, long, " "+change.Address)
			if change.Action.Destroys() {
				wantAll(t, short, change.Address)
			}
		}
		for _, reason := range stage.Reasons {
			wantAll(t, long, reason.Consumer+" ")
		}
	}
	wantTimes(t, long, "--verbose", 0)
}

func TestReviewSaysThatItIsShortenedOnlyIfItIs(t *testing.T) {
	whole := zonesPlan(3)
	for _, address := range []string{"a.b", "a.c"} {
		addition := splitter.Addition{Kind: splitter.TieTogether, Address: address, With: "terraform_data.zone1"}
		whole.Stages[0].Additions = append(whole.Stages[0].Additions, addition)
	}

	for _, format := range reviewFormats {
		wantTimes(t, written(t, format, whole), "shortened", 0)
		wantTimes(t, written(t, format, zonesPlan(30)), "shortened", 1)
	}
}

func TestWarningsShareTheirAdviceAndNoneIsLost(t *testing.T) {
	plan := planOf()
	for i := range 60 {
		plan.Warnings = append(plan.Warnings,
			splitter.Warning{Kind: splitter.WarnHarm, Message: fmt.Sprintf("a.b%d may be lost. Back it up.", i)},
			splitter.Warning{Kind: splitter.WarnUnsure, Message: fmt.Sprintf("a.c%d is not known. Look at it.", i)},
		)
	}

	for _, format := range reviewFormats {
		text := written(t, format, plan)

		wantTimes(t, text, "may be lost", 60)
		wantTimes(t, text, "Back it up.", 1)
		wantTimes(t, text, "is not known", 12)
		wantAll(t, text, "and 48 more notes")
	}
}

func TestALostObjectIsNotSaidToLastUntilItsStage(t *testing.T) {
	plan := planOf([]string{"a.cluster"})
	plan.Stages[0].Changes = changes(splitter.Replace, "a.cluster")
	plan.Stages[1].Changes = []splitter.Change{
		{
			Address: "a.release", Action: splitter.Replace, Forecast: true,
			Because: splitter.Lost, LostWith: []string{"a.cluster"},
		},
	}

	const want = "a.release (lost with a.cluster) [created again in stage 2, forecast]"
	text := written(t, render.Text, plan)

	wantTimes(t, text, want, 1)
	wantTimes(t, text, "This stage also takes 1 object along", 1)
	wantAll(t, text, "Stage 2 of 2: 1 to add [forecast]", "+ 1 lost object, as listed above")
}

func TestAStageNamesWhatItDestroysThroughItsTargets(t *testing.T) {
	plan := planOf([]string{"a.nodes", "module.roles"})
	plan.Stages[0].Changes = changes(splitter.Replace, "a.cluster", "a.nodes[0]", `module.roles["x"].a.role`)

	wantAll(t, written(t, render.Text, plan), "This stage destroys or replaces a.cluster, which its targets bring in")
}

func TestAVerboseReviewGivesTheReasonOfItsAdditionsOnce(t *testing.T) {
	plan := planOf([]string{"module.a"})
	plan.Stages[0].Additions = []splitter.Addition{
		{Kind: splitter.ScopeModule, With: "a.b", Address: "module.a.a.one", At: at("a/main.tf", 1)},
		{Kind: splitter.ScopeModule, With: "a.b", Address: "module.a.a.two", At: at("a/main.tf", 5)},
	}
	text := verbose(t, plan)

	wantTimes(t, text, "Also applied now", 1)
	wantAll(t, text, "module.a.a.one (a/main.tf:1)\n      module.a.a.two (a/main.tf:5)")
}

func TestAnEstimateNamesItsBlocks(t *testing.T) {
	plan := planOf([]string{"a.keys"})
	plan.Stages[1].Changes = changes(splitter.Create, "a.known[0]", "a.repeated[*]")

	wantAll(t, written(t, render.Text, plan), "estimated: the keys of a.repeated[*] are not known yet")

	plan.Stages[1].Changes = changes(splitter.Create, "module.m[\"\u202e\"].a.repeated[*]")
	wantTimes(t, written(t, render.Text, plan), "\u202e", 0)
}

func TestLongWarningIsWrappedAroundWhatIsCopied(t *testing.T) {
	copied := []string{`a.b["one. two"]`, `"terraform state rm a.b"`, "--allow in-use"}
	message := strings.Repeat("See "+strings.Join(copied, " and ")+" then ", 20)

	plan := planOf()
	plan.Warnings = []splitter.Warning{{Kind: splitter.WarnHarm, Message: message}}
	text := written(t, render.Text, plan)

	for line := range strings.Lines(text) {
		if len(line) > 120 {
			t.Errorf("a line has %d characters: %s", len(line), line)
		}
	}
	for _, part := range copied {
		wantTimes(t, text, part, 20)
	}
}

func TestCommandsInAWarningStayWhole(t *testing.T) {
	first := "terraform state rm a.b"
	second := "terraform import a.b " + strings.Repeat("long/id ", 20) + "end"

	plan := planOf()
	plan.Warnings = []splitter.Warning{{
		Kind:    splitter.WarnHarm,
		Message: "a.b cannot be read. Import it again:\n\n  " + first + "\n  " + second,
	}}

	wantAll(t, written(t, render.Text, plan), "Import it again:\n      "+first+"\n      "+second+"\n")
	wantAll(t, written(t, render.Markdown, plan), "```sh\n"+first+"\n"+second+"\n```\n")
}

func TestHeadlinePromisesOneApplyOnlyWithoutDoubt(t *testing.T) {
	const message = "This is the reason."

	for name, test := range map[string]struct {
		gaps     []splitter.Gap
		warnings []splitter.Warning
		headline string
	}{
		"a gap": {
			gaps:     []splitter.Gap{{Kind: splitter.GapModule, Message: message}},
			headline: "Cannot tell",
		},
		"a guess": {
			warnings: []splitter.Warning{{Kind: splitter.WarnGuess, Message: message}},
			headline: "one apply may still fail",
		},
		"a doubt": {
			warnings: []splitter.Warning{{Kind: splitter.WarnUnsure, Message: message}},
			headline: "one apply may still fail",
		},
		"a remark about the input": {
			warnings: []splitter.Warning{{Kind: splitter.WarnInput, Message: message}},
			headline: "One apply is enough",
		},
	} {
		t.Run(name, func(t *testing.T) {
			plan := planOf()
			plan.Gaps = test.gaps
			plan.Warnings = test.warnings

			for _, format := range reviewFormats {
				text := written(t, format, plan)

				wantAll(t, text, test.headline, message)
				wantTimes(t, text, "is enough", strings.Count(test.headline, "is enough"))
			}
		})
	}
}

func TestStepAndPolicyAreShownInFullAsText(t *testing.T) {
	command := "echo '```' </details>\n" + strings.Repeat("x", 9000)

	plan := planOf()
	plan.Run.Policy = []string{command}
	plan.Steps = []splitter.Step{{
		Name:   `a "]--> b`,
		Kind:   splitter.StepUntil,
		Text:   command,
		After:  []string{"a.b"},
		Before: []string{"a.c"},
	}}

	text := written(t, render.Text, plan)
	wantTimes(t, text, strings.ReplaceAll(command, "\n", "\n      "), 2)
	wantAll(t, text, "not due now")

	wantTimes(t, written(t, render.Markdown, plan), "````sh\n"+command+"\n````\n", 2)
	wantAll(t, written(t, render.Mermaid, plan), `[/"Step a #34;#93;#45;#45;#62; b"/]`)
}

func TestMarkdownCollapsesOnlyTheChanges(t *testing.T) {
	text := written(t, render.Markdown, savedPlan(t, 2))
	visible := regexp.MustCompile(`(?s)<details>.*?</details>`).ReplaceAllString(text, "")

	wantAll(t, visible, "stages are needed", "aws_instance.bastion", "cidr_block", "providers.tf:3", "docker push")
	wantAll(t, text, "tags_all")
	wantTimes(t, visible, "tags_all", 0)
}

func TestDiagramGroupsByModule(t *testing.T) {
	text := written(t, render.Mermaid, taggedPlan(4, 25))
	wantAll(t, text, `["module.part_03<br>25 to change"]`, "depends_on at main.tf#58;18")

	text = written(t, render.Mermaid, taggedPlan(50, 2))
	wantAll(t, text, "other modules<br>90 to change in 45 modules", "more arrows")
	if strings.Count(text, "\n") > 30 {
		t.Errorf("the diagram is crowded:\n%s", text)
	}
}
