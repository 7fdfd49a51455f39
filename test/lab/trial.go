package lab

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Trial is a scenario that is ready for tfsplit: its servers run, its earlier
// revision is applied, and its configuration is initialized in Dir.
type Trial struct {
	*Env
	Scenario *Scenario
	Clusters []*Cluster
	// Start is the state in which the scenario begins.
	Start State
}

// Prepare sets a scenario up in the environment.
func (e *Env) Prepare(s *Scenario) (*Trial, error) {
	t := &Trial{Env: e, Scenario: s}
	if err := t.startServers(); err != nil {
		return nil, err
	}

	for name, value := range s.Variables {
		e.Setenv("TF_VAR_"+name, value)
	}

	if s.Before != nil {
		earlier := filepath.Join(s.Dir, "before")
		if !exists(earlier) {
			earlier = s.Dir
		}
		if err := t.layOut(earlier); err != nil {
			return nil, err
		}
		if err := t.ApplyStages(s.Before); err != nil {
			return nil, err
		}
	}
	if err := t.layOut(s.Dir); err != nil {
		return nil, err
	}

	var err error
	t.Start, err = e.LocalState()

	return t, err
}

func (t *Trial) startServers() error {
	charts, err := copyCharts(t.Root)
	if err != nil {
		return err
	}

	for range t.Scenario.Clusters {
		cluster, err := t.StartCluster()
		if err != nil {
			return err
		}
		t.Clusters = append(t.Clusters, cluster)
	}

	if t.Scenario.ChartRepository {
		if _, err := t.ServeCharts(charts); err != nil {
			return err
		}
	}
	if t.Scenario.Postgres {
		return t.OfferPostgres()
	}

	return nil
}

// copyCharts puts the charts beside the root module, where scenarios look for them.
func copyCharts(root string) (string, error) {
	charts := filepath.Join(root, "charts")
	return charts, os.CopyFS(charts, os.DirFS(Path("fixtures", "scenarios", "charts")))
}

// layOut replaces the configuration in Dir, and keeps the state.
func (t *Trial) layOut(source string) error {
	old, _ := filepath.Glob(filepath.Join(t.Dir, "*.tf"))
	for _, file := range old {
		if err := os.Remove(file); err != nil {
			return err
		}
	}

	if err := t.CopyModule(source); err != nil {
		return err
	}

	return t.Init()
}

// CopyModule copies a root module into Dir, without a scenario's expect.json and before/.
func (e *Env) CopyModule(source string) error {
	return CopyModule(e.Dir, source, e.versions)
}

// CopyModule is Env.CopyModule for any directory. It writes the syntax that the chosen providers take.
func CopyModule(dir, source string, versions Versions) error {
	return filepath.WalkDir(source, func(path string, entry os.DirEntry, err error) error {
		name, relErr := filepath.Rel(source, path)
		switch {
		case err != nil || relErr != nil:
			return errors.Join(err, relErr)
		case name == "before":
			return filepath.SkipDir
		case name == "expect.json":
			return nil
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(dir, name), 0o755)
		}

		content, err := os.ReadFile(path)
		if err != nil {
			return err
		}

		if filepath.Ext(name) == ".tf" && strings.HasPrefix(versions.Providers["helm"], "2.") {
			content = forHelm2(content)
		}

		return os.WriteFile(filepath.Join(dir, name), content, 0o644)
	})
}

// ApplyStages applies these stages and then the rest, without tfsplit.
func (t *Trial) ApplyStages(stages [][]string) error {
	for _, stage := range stages {
		if err := t.ApplyStage(stage); err != nil {
			return err
		}
	}

	return t.ApplyStage(nil)
}

// ApplyStage applies one of the scenario's stages, or the rest, without tfsplit.
func (t *Trial) ApplyStage(stage []string) error {
	state, err := t.LocalState()
	if err != nil {
		return err
	}

	key := indexOf(json.RawMessage(state[t.Scenario.KeyFrom].ID))
	var targets []string
	for _, target := range stage {
		targets = append(targets, strings.ReplaceAll(target, "[*]", key))
	}

	if err := t.Apply(targets, t.Scenario.Flags()...); err != nil {
		return err
	}

	if len(stage) > 0 {
		time.Sleep(time.Duration(t.Scenario.SettleSeconds) * time.Second)
	}

	return nil
}
