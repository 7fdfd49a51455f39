package splitter_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/splitter"
)

var (
	replaced     = splitter.Instance{Action: splitter.Replace}
	replacedLast = splitter.Instance{Action: splitter.Replace, CreatesFirst: true, DeletesLast: true}
	updated      = splitter.Instance{Action: splitter.Update}
	undecided    = splitter.Instance{Action: splitter.Undecided}
)

// uses makes one instance depend on another, in the configuration and in the state.
func (b *graphBuilder) uses(dependent, dependency string) {
	b.depends(dependent, dependency)
	b.AddStoredDependency(b.nodes[dependent], b.address(dependency).Block())
}

func (b *graphBuilder) address(text string) splitter.Address {
	b.t.Helper()

	address, err := addrs.ParseInstance(text)
	if err != nil {
		b.t.Fatal(err)
	}

	return address
}

// usedBehindBarrier adds t.used, and t.user, which cannot be planned until t.used is applied.
func (b *graphBuilder) usedBehindBarrier(used, user splitter.Instance) {
	b.add("t.used", used)
	b.add("t.user", user)
	b.uses("t.user", "t.used")
	b.AddBarrier(splitter.Barrier{Supplier: b.nodes["t.used"], Consumer: b.block("t.user"), NeedsValue: true})

	if used.Action != splitter.Update {
		b.tie(splitter.TieDelete, "t.used", "t.user")
	}
}

// describeStages has a line for each stage and each broken tie.
func describeStages(schedule *splitter.Schedule) []string {
	var lines []string
	for _, stage := range schedule.Plan().Stages {
		line := fmt.Sprint(stage.Kind, stage.Targets)
		if len(stage.Precedes) > 0 {
			line += fmt.Sprint(" precedes ", stage.Precedes)
		}
		if len(stage.Replace) > 0 {
			line += fmt.Sprint(" -replace ", stage.Replace)
		}

		var changes []string
		for _, change := range stage.Changes {
			changes = append(changes, string(change.Action)+" "+change.Address)
		}
		lines = append(lines, line+": "+strings.Join(changes, ", "))
	}

	for _, tie := range schedule.BrokenTies() {
		lines = append(lines, fmt.Sprintf("stage %d breaks %s: %s without %s, undecided %v, obstacles %v",
			tie.Stage, tie.Kind, tie.Source, tie.Dependent, tie.Undecided, tie.Obstacles))
	}

	return lines
}

func TestDestroyStageIsIncompleteIfTheNextIs(t *testing.T) {
	b := newGraphBuilder(t)
	b.usedBehindBarrier(replaced, replaced)
	b.add("t.first", splitter.Instance{Action: splitter.Create})
	b.add("module.zone[*].t.subnet", splitter.Instance{Action: splitter.Create})
	b.AddBarrier(splitter.Barrier{Supplier: b.nodes["t.first"], Consumer: b.block("t.used")})
	b.AddBarrier(splitter.Barrier{Supplier: b.nodes["t.first"], Consumer: b.block("module.zone[*].t.subnet")})
	b.AddBarrier(splitter.Barrier{Supplier: b.nodes["module.zone[*].t.subnet"], Consumer: b.block("t.user")})

	// This keeps the stage from targeting the whole module.
	b.add("module.zone[*].t.route", splitter.Instance{Action: splitter.Create})
	b.AddBarrier(splitter.Barrier{Supplier: b.nodes["t.used"], Consumer: b.block("module.zone[*].t.route")})

	var got []string
	for _, stage := range b.split(splitter.Minimal).Plan().Stages {
		got = append(got, fmt.Sprint(stage.Kind, " ", stage.Incomplete))
	}

	if diff := cmp.Diff([]string{" false", "destroy true", " true", " false"}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestStagesDoWhatOneApplyDoes(t *testing.T) {
	for name, test := range map[string]struct {
		build func(*graphBuilder)
		want  []string
	}{
		"a dependent that goes anyway is destroyed first": {
			build: func(b *graphBuilder) { b.usedBehindBarrier(replaced, replaced) },
			want: []string{
				"destroy[t.user] precedes [t.used]: delete t.user",
				"[t.used]: replace t.used",
				"[]: create t.user",
			},
		},
		"an update comes after the delete in one apply too": {
			build: func(b *graphBuilder) { b.usedBehindBarrier(replaced, updated) },
			want:  []string{"[t.used]: replace t.used", "[]: update t.user"},
		},
		"a dependent that may stay is not destroyed": {
			build: func(b *graphBuilder) { b.usedBehindBarrier(replaced, undecided) },
			want: []string{
				"[t.used]: replace t.used",
				"[]: undecided t.user",
				"stage 1 breaks delete: t.used without t.user, undecided [t.user], obstacles []",
			},
		},
		"--replace decides that it goes": {
			build: func(b *graphBuilder) {
				requested := splitter.Instance{Action: splitter.Undecided, MustGo: true, ReplaceRequested: true}
				b.usedBehindBarrier(replaced, requested)
			},
			want: []string{
				"destroy[t.user] precedes [t.used] -replace [t.user]: delete t.user",
				"[t.used]: replace t.used",
				"[]: create t.user",
			},
		},
		"--replace decides on a stage that deletes all that it precedes": {
			build: func(b *graphBuilder) {
				requested := splitter.Instance{Action: splitter.Replace, ReplaceRequested: true, NeedsNoTrigger: true}
				b.usedBehindBarrier(requested, replaced)
				b.add("t.former", splitter.Instance{Action: splitter.Delete})
				b.AddStoredDependency(b.nodes["t.used"], b.address("t.former").Block())
				b.tie(splitter.TieFormerUse, "t.user", "t.former")
			},
			want: []string{
				"destroy[t.former t.used t.user] -replace [t.used]: delete t.former, delete t.used, delete t.user",
				"[t.used]: create t.used",
				"[]: create t.user",
			},
		},
		"a stage that may be skipped leaves -replace to a later one": {
			build: func(b *graphBuilder) {
				b.usedBehindBarrier(undecided, splitter.Instance{Action: splitter.Replace, ReplaceRequested: true})
			},
			want: []string{
				"destroy[t.user] precedes [t.used]: delete t.user",
				"[t.used]: undecided t.used",
				"[] -replace [t.user]: replace t.user",
			},
		},
		"so does one that waits for an object that may be lost by then": {
			build: func(b *graphBuilder) {
				lost := splitter.Instance{Action: splitter.Delete, IsLost: true}
				b.usedBehindBarrier(lost, splitter.Instance{Action: splitter.Replace, ReplaceRequested: true})
				b.add("t.cluster", replaced)
				b.AddBarrier(splitter.Barrier{Supplier: b.nodes["t.cluster"], Consumer: b.block("t.used")})
			},
			want: []string{
				"[t.cluster]: replace t.cluster",
				"destroy[t.user] precedes [t.used]: delete t.user",
				"[t.used]: delete t.used",
				"[] -replace [t.user]: replace t.user",
			},
		},
		"a dependent is in two destroy stages if the first may be skipped": {
			build: func(b *graphBuilder) {
				b.usedBehindBarrier(replaced, replaced)
				b.add("t.first", undecided)
				b.uses("t.user", "t.first")
				b.tie(splitter.TieDelete, "t.first", "t.user")
				b.AddBarrier(splitter.Barrier{Supplier: b.nodes["t.first"], Consumer: b.block("t.used")})
			},
			want: []string{
				"destroy[t.user] precedes [t.first]: delete t.user",
				"[t.first]: undecided t.first",
				"destroy[t.user] precedes [t.used]: delete t.user",
				"[t.used]: replace t.used",
				"[]: replace t.user",
			},
		},
		"an unknown key elsewhere does not widen the targets around an old object": {
			build: func(b *graphBuilder) {
				created := splitter.Instance{Action: splitter.Create}
				b.add("module.tls.t.certificate", replacedLast)
				b.add("module.tls.t.monitor", updated)
				b.add("module.tls.t.key", created)
				b.add("t.many[*]", created)
				b.add("t.listener", updated)

				b.uses("module.tls.t.monitor", "module.tls.t.certificate")
				b.uses("t.listener", "module.tls.t.certificate")
				b.tie(splitter.TieDelete, "module.tls.t.certificate", "t.listener")
				for _, supplier := range []string{"module.tls.t.certificate", "module.tls.t.key", "t.many[*]"} {
					b.AddBarrier(splitter.Barrier{Supplier: b.nodes[supplier], Consumer: b.block("t.listener"), NeedsValue: true})
				}
			},
			want: []string{
				"[t.many module.tls.t.key module.tls.t.monitor]: create t.many[*], replace module.tls.t.certificate, " +
					"create module.tls.t.key, update module.tls.t.monitor",
				"[]: update t.listener",
			},
		},
		"a delete does not wait for a dependent that a destroy stage takes anyway": {
			build: func(b *graphBuilder) {
				b.usedBehindBarrier(replaced, replaced)
				b.add("t.network", replaced)
				b.add("t.rule", replaced)
				b.uses("t.user", "t.network")
				b.uses("t.rule", "t.network")
				b.tie(splitter.TieDelete, "t.network", "t.user")
				b.tie(splitter.TieDelete, "t.network", "t.rule")
				b.AddBarrier(splitter.Barrier{Supplier: b.nodes["t.network"], Consumer: b.block("t.rule")})
			},
			want: []string{
				"destroy[t.rule t.user] precedes [t.network t.used]: delete t.rule, delete t.user",
				"[t.network t.used]: replace t.network, replace t.used",
				"[]: create t.rule, create t.user",
			},
		},
		"a user that is only forgotten leaves the state before a destroy stage": {
			build: func(b *graphBuilder) {
				b.usedBehindBarrier(replaced, replaced)
				b.add("t.database", splitter.Instance{Action: splitter.Forget})
				b.AddStoredDependency(b.nodes["t.database"], b.address("t.user").Block())
			},
			want: []string{
				"[t.database]: forget t.database",
				"destroy[t.user] precedes [t.used]: delete t.user",
				"[t.used]: replace t.used",
				"[]: replace t.user",
			},
		},
		"a bystander is not destroyed": {
			build: func(b *graphBuilder) {
				b.usedBehindBarrier(replaced, replaced)
				b.add("t.database", splitter.Instance{})
				b.uses("t.database", "t.user")
			},
			want: []string{
				"[t.used]: replace t.used",
				"[]: replace t.user",
				"stage 1 breaks delete: t.used without t.user, undecided [], obstacles [t.database]",
			},
		},
		"what a destroyed dependent used is deleted before it is created again": {
			build: func(b *graphBuilder) {
				b.usedBehindBarrier(replaced, replaced)
				b.add("t.former", splitter.Instance{Action: splitter.Delete})
				b.tie(splitter.TieFormerUse, "t.user", "t.former")
			},
			want: []string{
				"destroy[t.former t.user] precedes [t.used]: delete t.former, delete t.user",
				"[t.used]: replace t.used",
				"[]: create t.user",
			},
		},
		"a dependent that holds back the delete of an old object is not destroyed": {
			build: func(b *graphBuilder) {
				b.usedBehindBarrier(replaced, replaced)
				b.add("t.former", replacedLast)
				b.tie(splitter.TieDelete, "t.former", "t.user")
			},
			want: []string{
				"[t.used]: replace t.used",
				"[]: replace t.former, replace t.user",
				"stage 1 breaks delete: t.used without t.user, undecided [], obstacles [t.user]",
			},
		},
		"it is if it still refers to that object": {
			build: func(b *graphBuilder) {
				b.usedBehindBarrier(replaced, replaced)
				b.add("t.certificate", replacedLast)
				b.uses("t.user", "t.certificate")
				b.tie(splitter.TieDelete, "t.certificate", "t.user")
			},
			want: []string{
				"destroy[t.user] precedes [t.used]: delete t.user",
				"[t.used]: replace t.used",
				"[]: replace t.certificate, create t.user",
			},
		},
		"what every plan replaces does not bring a destroy stage back": {
			build: func(b *graphBuilder) {
				b.usedBehindBarrier(replaced, replaced)
				b.add("t.job", splitter.Instance{Action: splitter.Replace, EveryPlan: splitter.Replace})
				b.uses("t.used", "t.job")
				b.tie(splitter.TieDelete, "t.job", "t.user")
			},
			want: []string{
				"destroy[t.user] precedes [t.used]: delete t.user",
				"[t.used]: replace t.job, replace t.used",
				"[]: replace t.job, create t.user",
			},
		},
		"a target for a dependent keeps the old object": {
			build: func(b *graphBuilder) {
				b.usedBehindBarrier(replacedLast, updated)
				b.add("t.monitor", updated)
				b.uses("t.monitor", "t.used")
			},
			want: []string{"[t.monitor]: update t.monitor, replace t.used", "[]: update t.user"},
		},
		"without a dependent the old object goes too soon": {
			build: func(b *graphBuilder) { b.usedBehindBarrier(replacedLast, updated) },
			want: []string{
				"[t.used]: replace t.used",
				"[]: update t.user",
				"stage 1 breaks delete: t.used without t.user, undecided [], obstacles []",
			},
		},
		"a move behind a barrier is recorded first": {
			build: func(b *graphBuilder) {
				b.AllowsRefreshOnlyStage = true
				b.usedBehindBarrier(updated, splitter.Instance{Action: splitter.Move, MovedFrom: b.address("t.old")})
			},
			want: []string{"refresh_only[t.old t.user]: move t.user", "[t.used]: update t.used", "[]: "},
		},
		"so is any move before a destroy stage": {
			build: func(b *graphBuilder) {
				b.AllowsRefreshOnlyStage = true
				b.usedBehindBarrier(replaced, replaced)
				b.add("t.new", splitter.Instance{Action: splitter.Move, MovedFrom: b.address("t.old")})
			},
			want: []string{
				"refresh_only[t.new t.old]: move t.new",
				"destroy[t.user] precedes [t.used]: delete t.user",
				"[t.used]: replace t.used",
				"[]: create t.user",
			},
		},
		"the user of a renamed dependent is refreshed, so that a destroy stage knows their order": {
			build: func(b *graphBuilder) {
				b.AllowsRefreshOnlyStage = true
				renamed := splitter.Instance{Action: splitter.Replace, MovedFrom: b.address("t.old")}
				b.usedBehindBarrier(replaced, renamed)
				b.add("t.server", replaced)
				b.depends("t.server", "t.user")
			},
			want: []string{
				"refresh_only[t.old t.server t.user]: move t.user",
				"destroy[t.server t.user] precedes [t.used]: delete t.server, delete t.user",
				"[t.used]: replace t.used",
				"[]: create t.server, create t.user",
			},
		},
		"a refresh that fails is tried without that user": {
			build: func(b *graphBuilder) {
				b.AllowsRefreshOnlyStage = true
				b.usedBehindBarrier(replaced, replaced)
				b.add("t.new", splitter.Instance{Action: splitter.Replace, MovedFrom: b.address("t.old")})
				b.uses("t.user", "t.new")
				b.RuleOutRefresh([]string{"t.new", "t.old", "t.user"})
			},
			want: []string{
				"refresh_only[t.new t.old]: move t.new",
				"destroy[t.user] precedes [t.used]: delete t.user",
				"[t.used]: replace t.used",
				"[]: replace t.new, create t.user",
			},
		},
		"the reader of a data source takes the delete that defers the read": {
			build: func(b *graphBuilder) {
				b.usedBehindBarrier(updated, updated)
				b.add(`t.server["a"]`, splitter.Instance{Action: splitter.Delete, CreatesFirst: true, DeletesLast: true})
				b.depends("t.used", `t.server["a"]`)
				b.tie(splitter.TieRead, "t.used", `t.server["a"]`)
			},
			want: []string{`[t.server t.used]: delete t.server["a"], update t.used`, "[]: update t.user"},
		},
		"a delete and a replacement that make a cycle": {
			build: func(b *graphBuilder) {
				b.add("t.group", splitter.Instance{Action: splitter.Delete})
				b.add("t.server", replacedLast)
				b.tie(splitter.TieCycle, "t.group", "t.server")
			},
			want: []string{
				"[]: delete t.group, replace t.server",
				"stage 1 breaks cycle: t.group without t.server, undecided [], obstacles []",
			},
		},
		"a barrier opens that cycle": {
			build: func(b *graphBuilder) {
				b.add("t.group", splitter.Instance{Action: splitter.Delete})
				b.add("t.server", replacedLast)
				b.tie(splitter.TieCycle, "t.group", "t.server")
				b.AddBarrier(splitter.Barrier{Supplier: b.nodes["t.server"], Consumer: b.nodes["t.group"]})
			},
			want: []string{"[t.server]: replace t.server", "[]: delete t.group"},
		},
		"--replace makes up for a trigger": {
			build: func(b *graphBuilder) {
				requested := splitter.Instance{Action: splitter.Replace, ReplaceRequested: true, NeedsNoTrigger: true}
				b.usedBehindBarrier(updated, requested)
				b.tie(splitter.TieTrigger, "t.used", "t.user")
			},
			want: []string{"[t.used]: update t.used", "[] -replace [t.user]: replace t.user"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newGraphBuilder(t)
			test.build(b)

			if diff := cmp.Diff(test.want, describeStages(b.split(splitter.Minimal))); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}
