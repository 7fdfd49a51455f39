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
	tie := splitter.BrokenTie{Kind: kind, Stage: 1, Source: "t.a", Follower: "t.b", FollowerAt: line7}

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
			remedy: "Apply what the provider is configured from first",
		},
		"a delete of another object": {
			facts:  accessFacts(Access{HasProviderBlock: true, Deletes: true, StateUID: "1", LiveUID: "2"}),
			check:  splitter.CheckAmbientProvider,
			harm:   "kubernetes_secret.a would be deleted, but the live object has another UID",
			remedy: "Check which cluster the kubernetes provider connects to",
		},
		"a lost trigger": {
			facts:  tieFacts(splitter.TieTrigger),
			check:  splitter.CheckLostTrigger,
			harm:   "Stage 1 changes t.a but cannot plan t.b",
			remedy: "triggers_replace",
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
