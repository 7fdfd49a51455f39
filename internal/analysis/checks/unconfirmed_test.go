package checks

import (
	"testing"

	"tfsplit/splitter"
)

// stagesOf returns one stage for each change.
func stagesOf(changes ...splitter.Change) []splitter.Stage {
	var stages []splitter.Stage
	for _, change := range changes {
		stages = append(stages, splitter.Stage{Changes: []splitter.Change{change}})
	}

	return stages
}

func TestUnconfirmed(t *testing.T) {
	network := func(action splitter.Action) splitter.Change {
		return splitter.Change{Address: "t.network", Action: action}
	}
	database := splitter.Change{Address: "t.database", Action: splitter.Undecided}
	create := splitter.Change{Address: "t.new", Action: splitter.Create}

	for name, test := range map[string]struct {
		stages    []splitter.Stage
		about     []string
		isLikely  bool
		isRefused bool
	}{
		"an early replacement":  {stages: stagesOf(network(splitter.Replace), create), isRefused: true},
		"an early delete":       {stages: stagesOf(network(splitter.Delete), create), isRefused: true},
		"what may be destroyed": {stages: stagesOf(network(splitter.Undecided), create), isRefused: true},
		"an early create":       {stages: stagesOf(network(splitter.Create), database)},
		"an early update":       {stages: stagesOf(network(splitter.Update), database)},
		"a likely error after an update": {
			stages: stagesOf(network(splitter.Update), database), isLikely: true, isRefused: true,
		},
		"a likely error after a read": {stages: stagesOf(network(splitter.Read), database), isLikely: true},
		"a likely error in the first stage": {
			stages: stagesOf(database, create), about: []string{"t.database"}, isLikely: true,
		},
		"a replacement at last":  {stages: stagesOf(create, network(splitter.Replace))},
		"one apply that deletes": {stages: stagesOf(network(splitter.Delete))},
		"a doubt that is settled before the delete": {
			stages: stagesOf(database, network(splitter.Delete), create),
			about:  []string{"t.database"},
		},
		"a doubt that is settled after the delete": {
			stages:    stagesOf(network(splitter.Delete), database, create),
			about:     []string{"t.database"},
			isRefused: true,
		},
		"a doubt about what no stage lists": {
			stages:    stagesOf(create, network(splitter.Delete), create),
			about:     []string{"t.unchanged"},
			isRefused: true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			if got := Run(Facts{Stages: test.stages}, nil); len(got.Refusals) > 0 {
				t.Errorf("refused with no doubt: %s", got.Refusals)
			}

			doubt := Doubt{At: line7, Instances: test.about, IsLikely: test.isLikely, Reason: "It may fail.", Remedy: "Fix it."}
			facts := Facts{Stages: test.stages, Doubts: []Doubt{doubt}}
			refusals := Run(facts, nil).Refusals
			if (len(refusals) > 0) != test.isRefused {
				t.Fatalf("got the refusals %q", refusals)
			}
			if test.isRefused {
				wantText(t, refusals.String(), "main.tf:7: It may fail.", "t.network", "Fix it.", "--allow unconfirmed")
			}

			allowed := Run(facts, []splitter.CheckName{splitter.CheckUnconfirmed})
			if len(allowed.Refusals) > 0 || len(allowed.Warnings) != len(refusals) {
				t.Errorf("with --allow: got %+v", allowed)
			}
		})
	}
}
