package lab

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// Scenario is a root module in fixtures/scenarios, with its expect.json. The
// README there describes each field.
type Scenario struct {
	Name string `json:"-"`
	Dir  string `json:"-"`

	About      string            `json:"about"`
	Stages     [][]string        `json:"stages"`
	Early      []string          `json:"early"`
	MustChange []string          `json:"must_change"`
	Exit       int               `json:"exit"`
	Mentions   []string          `json:"mentions"`
	Variables  map[string]string `json:"variables"`
	Secrets    []string          `json:"secrets"`
	// EngineShows are those of Secrets that Terraform prints in its own plans.
	EngineShows []string `json:"engine_shows"`
	// Before is nil for a scenario that starts empty.
	Before          [][]string `json:"before"`
	Clusters        int        `json:"clusters"`
	ChartRepository bool       `json:"chart_repository"`
	Postgres        bool       `json:"postgres"`
	ApplyOnly       bool       `json:"apply_only"`
	// ByVersion is set where the messages or the behavior differ between versions, or might.
	ByVersion bool `json:"by_version"`
	// NotOn maps the name of a pairing that cannot show the scenario to the reason.
	NotOn         map[string]string `json:"not_on"`
	SettleSeconds int               `json:"settle_seconds"`
	KeyFrom       string            `json:"key_from"`
}

// Scenarios returns them all, by name.
func Scenarios() ([]*Scenario, error) {
	files, _ := filepath.Glob(Path("fixtures", "scenarios", "*", "expect.json"))
	if len(files) == 0 {
		return nil, fmt.Errorf("%s holds no scenario", Path("fixtures", "scenarios"))
	}

	var all []*Scenario
	for _, file := range files {
		s, err := LoadScenario(filepath.Base(filepath.Dir(file)))
		if err != nil {
			return nil, err
		}
		all = append(all, s)
	}

	return all, nil
}

// LoadScenario returns one scenario.
func LoadScenario(name string) (*Scenario, error) {
	s := &Scenario{Name: name, Dir: Path("fixtures", "scenarios", name), Clusters: 1}
	content, err := os.ReadFile(filepath.Join(s.Dir, "expect.json"))
	if err != nil {
		return nil, err
	}

	decoder := json.NewDecoder(bytes.NewReader(content))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(s); err != nil {
		return nil, fmt.Errorf("scenario %s: expect.json: %w", name, err)
	}

	return s, nil
}

// Flags are the scenario's -var arguments, which Terraform and tfsplit both take.
func (s *Scenario) Flags() []string {
	var flags []string
	for _, name := range slices.Sorted(maps.Keys(s.Variables)) {
		flags = append(flags, "-var", name+"="+s.Variables[name])
	}

	return flags
}
