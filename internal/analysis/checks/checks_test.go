package checks

import (
	"slices"
	"strings"
	"testing"

	"tfsplit/splitter"
)

var line7 = splitter.Location{File: "main.tf", Line: 7}

func accessFacts(access Access) Facts {
	access.Address = "kubernetes_secret.a"
	access.At = line7
	access.Provider = "kubernetes"

	return Facts{Accesses: []Access{access}}
}

func tieFacts(kind splitter.AdditionKind) Facts {
	return brokenTie(splitter.BrokenTie{Kind: kind})
}

// brokenTie completes a tie between t.a, which stage 1 replaces, and t.b.
func brokenTie(tie splitter.BrokenTie) Facts {
	tie.Stage = 1
	tie.Source = "t.a"
	tie.Action = splitter.Replace
	tie.Dependent = "t.b"
	tie.DependentAt = line7

	return Facts{BrokenTies: []splitter.BrokenTie{tie}}
}

func TestSafetyChecksRefuseUnlessAllowed(t *testing.T) {
	for name, test := range map[string]struct {
		facts        Facts
		check        splitter.CheckName
		harm, remedy string
	}{
		"a delete with no provider block": {
			facts:  accessFacts(Access{Deletes: true}),
			check:  splitter.CheckAmbientProvider,
			harm:   "kubernetes_secret.a would be deleted through the kubernetes provider",
			remedy: "Put the provider block back",
		},
		"a read through an unknown provider": {
			facts:  accessFacts(Access{HasProviderBlock: true, ProviderUnknown: true}),
			check:  splitter.CheckAmbientProvider,
			harm:   "kubernetes_secret.a would be read",
			remedy: "First apply the resources that the provider block refers to",
		},
		"a delete of another object": {
			facts:  accessFacts(Access{HasProviderBlock: true, Deletes: true, StateUID: "1", LiveUID: "2"}),
			check:  splitter.CheckAmbientProvider,
			harm:   "kubernetes_secret.a would be deleted, but the live object has a different UID",
			remedy: "Check which cluster the kubernetes provider connects to",
		},
		"a lost trigger": {
			facts:  tieFacts(splitter.TieTrigger),
			check:  splitter.CheckLostTrigger,
			harm:   "Stage 1 changes t.a but cannot plan t.b",
			remedy: "triggers_replace",
		},
		"a delete under a dependent": {
			facts:  brokenTie(splitter.BrokenTie{Kind: splitter.TieDelete, Undecided: []string{`t.b["it's"]`}}),
			check:  splitter.CheckInUse,
			harm:   "Stage 1 would replace t.a while still in use by t.b",
			remedy: `--replace 't.b["it'\''s"]'`,
		},
		"a change before the delete of what it used": {
			facts:  brokenTie(splitter.BrokenTie{Kind: splitter.TieFormerUse, Obstacles: []string{"t.a"}}),
			check:  splitter.CheckInUse,
			harm:   "Stage 1 would change t.a before deleting its former dependency",
			remedy: "it would also have to delete t.a",
		},
		"an inherited create_before_destroy": {
			facts:  tieFacts(splitter.TieCreatesFirst),
			check:  splitter.CheckCreateBeforeDestroy,
			harm:   "Stage 1 would replace t.a, and delete the old object before the new one exists",
			remedy: "Set create_before_destroy on the replaced resource itself",
		},
		"an old object that goes too soon": {
			facts:  brokenTie(splitter.BrokenTie{Kind: splitter.TieDelete, CreatesFirst: true}),
			check:  splitter.CheckCreateBeforeDestroy,
			harm:   "Stage 1 would replace t.a, and delete the old object before a later stage changes t.b",
			remedy: "can then target that resource instead",
		},
		"an old object that an action waits for": {
			facts: brokenTie(splitter.BrokenTie{
				Kind: splitter.TieDelete, CreatesFirst: true, ActionAwaitsDelete: true,
			}),
			check:  splitter.CheckCreateBeforeDestroy,
			harm:   "Stage 1 would replace t.a, and delete the old object before a later stage changes t.b",
			remedy: "The action_trigger of t.a waits for that delete",
		},
		"a cycle": {
			facts:  tieFacts(splitter.TieCycle),
			check:  splitter.CheckCreateBeforeDestroy,
			harm:   "Stage 1 would replace t.a, and may replace its former dependent t.b",
			remedy: "in two separate changes",
		},
		"a shared value": {
			facts:  tieFacts(splitter.TieShared),
			check:  splitter.CheckSharedValue,
			harm:   "Stage 1 would apply t.a without t.b",
			remedy: "Keep the value in a resource",
		},
		"a lost trigger that --replace makes up for": {
			facts:  brokenTie(splitter.BrokenTie{Kind: splitter.TieTrigger, CanReplace: true}),
			check:  splitter.CheckLostTrigger,
			harm:   "Stage 1 changes t.a but cannot plan t.b",
			remedy: "--replace 't.b'",
		},
		"a destroy stage before a move": {
			facts:  brokenTie(splitter.BrokenTie{Kind: splitter.TieDelete, MovesArePending: true}),
			check:  splitter.CheckInUse,
			harm:   "Stage 1 would replace t.a while still in use by t.b",
			remedy: "Apply the moved blocks in a change of their own",
		},
		"an output that needs unknown keys": {
			facts: Facts{BrokenTies: []splitter.BrokenTie{{
				Kind: splitter.TieOutputKeys, Stage: 1, Source: "output.a", Dependent: "module.b.module.c", DependentAt: line7,
			}}},
			check:  splitter.CheckOutputCrash,
			harm:   "Stage 1 would fail on output.a, because the keys of module.b.module.c are not known yet",
			remedy: "Add depends_on = [module.b]",
		},
		"an output that crashes": {
			facts:  tieFacts(splitter.TieOutput),
			check:  splitter.CheckOutputCrash,
			harm:   "Stage 1 evaluates t.a, whose precondition refers to t.b",
			remedy: "Move the precondition into a check block",
		},
	} {
		t.Run(name, func(t *testing.T) {
			flag := "--allow " + string(test.check)
			otherChecks := slices.DeleteFunc(splitter.CheckNames(), func(name splitter.CheckName) bool {
				return name == test.check
			})

			refused := Run(test.facts, otherChecks)
			if len(refused.Refusals) != 1 || len(refused.Warnings) != 0 {
				t.Fatalf("got %+v, want one refusal", refused)
			}
			wantText(t, refused.Refusals.String(), "main.tf:7: "+test.harm, test.remedy, flag)

			allowed := Run(test.facts, []splitter.CheckName{test.check})
			if len(allowed.Refusals) != 0 || len(allowed.Warnings) != 1 || allowed.Warnings[0].At != line7 {
				t.Fatalf("with %s: got %+v, want one warning", flag, allowed)
			}
			wantText(t, allowed.Warnings[0].Message, test.harm, flag)
		})
	}
}

func TestNoReplaceIsOfferedThatWouldTakeABystander(t *testing.T) {
	tie := splitter.BrokenTie{Kind: splitter.TieDelete, Undecided: []string{"t.b"}, Obstacles: []string{"t.database"}}

	got := Run(brokenTie(tie), nil).Refusals.String()
	if strings.Contains(got, "--replace") || !strings.Contains(got, "t.database") {
		t.Errorf("got %q", got)
	}
}

func TestATogetherHintThatCannotHoldIsAnError(t *testing.T) {
	wantText(t, BrokenHints(tieFacts(splitter.TieTogether).BrokenTies).String(), "t.a and t.b in the same stage",
		"Remove the hint")
}

func TestSafeAccessesPass(t *testing.T) {
	for name, access := range map[string]Access{
		"an update with no provider block": {},
		"a delete of the same object":      {HasProviderBlock: true, Deletes: true, StateUID: "1", LiveUID: "1"},
		"a delete with no live UID":        {HasProviderBlock: true, Deletes: true, StateUID: "1"},
		"an update of another object":      {HasProviderBlock: true, StateUID: "1", LiveUID: "2"},
	} {
		if got := Run(accessFacts(access), nil); len(got.Refusals)+len(got.Warnings) > 0 {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestEverySafetyCheckCanBeAllowed(t *testing.T) {
	for _, check := range safetyChecks {
		if !slices.Contains(splitter.CheckNames(), check.name) {
			t.Errorf("splitter.CheckNames lacks %s, so --allow rejects it", check.name)
		}
	}
}

func wantText(t *testing.T, got string, parts ...string) {
	t.Helper()

	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q lacks %q", got, part)
		}
	}
}
