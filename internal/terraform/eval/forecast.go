// Package eval evaluates a configuration as far as it can be before an
// apply, to see what a failed plan hides: which instances there will be, what
// will happen to them, and which pending changes each unknown value comes from.
//
// The engine's own answer is used wherever a plan gives one. Evaluation is
// lazy, and never fails: what cannot be evaluated is a Doubt.
package eval

import (
	"path/filepath"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty/function"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/funcs"
	"tfsplit/planjson"
)

// Evidence is what is known beyond the configuration.
type Evidence struct {
	// Run is an untargeted plan, or nil for an empty environment.
	Run       *planjson.Run
	Confirmed Confirmed
	// Gone holds the instances in the state whose cluster is being replaced. They are created again, though nothing in them changes.
	Gone map[addrs.Instance]bool
	// Assignments give the root variables that Run does not hold.
	Assignments []Assignment
	// Environment holds the TF_VAR_ variables, by their names without that prefix.
	Environment map[string]string
	// Home is what ~ stands for in a path.
	Home, Workspace string
}

// Forecast answers questions on one configuration. It is not safe for concurrent use.
type Forecast struct {
	config   *config.Config
	evidence Evidence
	// run is never nil.
	run   *planjson.Run
	cwd   string
	files funcs.Files
	// shortCircuits: the engine gives false for false && unknown. refines: it
	// knows that an unknown is not null, or how it starts.
	shortCircuits, refines bool
	functions              map[string]function.Function
	assigned               map[string]hclsyntax.Expression
	types                  map[*config.Declaration]declaredType
	templateFiles          map[string]hclsyntax.Expression
	invariant              map[hclsyntax.Expression]bool

	// instances holds all that have been met. recorded lists, by block, those
	// that the plan or its state names, and orphans the blocks of no node.
	instances map[addrs.Instance]*Instance
	recorded  map[addrs.Block][]*Instance
	orphans   []addrs.Block
	// ifConfigured and confirmedReads index the confirming plan.
	ifConfigured   map[addrs.Instance]*planjson.Change
	confirmedReads map[addrs.Instance]*planjson.Object
	// planned and failed are by node ID.
	planned, failed []bool
	// calls lists, for each module call in a module instance, the keys that the plan shows.
	calls map[addrs.ModuleInstance][]addrs.Key

	root    *scope
	scopes  map[*config.Module][]*scope
	called  map[*config.Module]map[addrs.ModuleInstance]bool
	byNode  map[*config.Node][]*Instance
	awaited map[*config.Node][]awaited
	// impure is by node ID, once it is asked for.
	impure []bool
	// opened holds the reads of the expression at hand, and reads those of all before it.
	opened, reads []Read
	failures      []Failure
	expanded      int
	secrets       secrets
	// limit is the first limit that kept an answer from a caller.
	limit *Doubt

	steps, totalSteps, depth int
}

// New prepares a forecast. It fails only on variables that cannot be read.
func New(c *config.Config, evidence Evidence) (*Forecast, error) {
	cwd, err := filepath.Abs(c.Dir)
	if err != nil {
		return nil, err
	}
	files := funcs.Files{Dir: c.Dir, Home: evidence.Home}
	f := &Forecast{
		config: c, evidence: evidence, run: evidence.Run, cwd: filepath.ToSlash(cwd), files: files, functions: funcs.Library(files),
		types: map[*config.Declaration]declaredType{}, templateFiles: map[string]hclsyntax.Expression{},
		invariant: map[hclsyntax.Expression]bool{}, awaited: map[*config.Node][]awaited{},
		scopes: map[*config.Module][]*scope{}, called: map[*config.Module]map[addrs.ModuleInstance]bool{}, byNode: map[*config.Node][]*Instance{},
	}
	if f.run == nil {
		f.run = &planjson.Run{}
	}
	f.shortCircuits = f.EngineIsAtLeast("1.12.0", "1.10.0")
	f.refines = f.EngineIsAtLeast("1.6.0", "1.6.0")
	f.root = &scope{forecast: f, module: c.Root}
	f.record()
	f.judge()
	f.recordConfirmed()
	// A plan's own variables are the truth, and the files may have changed since.
	if err := f.readAssignments(); err != nil && !f.run.HasValues {
		return nil, err
	}
	return f, nil
}

// EngineIsAtLeast compares the version of the engine that planned with the one
// given for Terraform or for OpenTofu. An engine of unknown version is taken to be recent.
func (f *Forecast) EngineIsAtLeast(terraform, tofu string) bool {
	floor := terraform
	if f.run.Engine == "tofu" {
		floor = tofu
	}
	actual, err := version.NewVersion(f.run.Version)
	return err != nil || actual.Core().GreaterThanOrEqual(version.Must(version.NewVersion(floor)))
}
