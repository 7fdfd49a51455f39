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

// Evidence is everything that is known about an environment beyond its
// configuration.
type Evidence struct {
	// Run is a plan with no targets but Targets, or nil for an empty environment.
	Run *planjson.Run

	// Targets holds the addresses to which the user has limited the run, as with -target.
	Targets []addrs.Target

	// Preview is what the preview plan said about the instances that Run skipped.
	Preview PreviewResult

	// Discarded holds the instances whose planned result is wrong although Run has no
	// error for them. Their blocks count as failed, so they and everything downstream
	// of them are forecast.
	Discarded []addrs.Instance

	// Lost holds the instances in the state whose cluster, server, CRD or namespace is
	// being replaced. They will be created again, although none of their arguments change.
	Lost Losses

	// Gone holds the instances in the state whose objects no longer exist, although Run could not
	// refresh them to find that out. They will be created again.
	Gone map[addrs.Instance]bool

	// Replace holds the instances that the user wants replaced, as with -replace.
	Replace []addrs.Instance

	// Assignments are the -var and -var-file arguments, in order. They set the
	// root variables that Run does not hold.
	Assignments []Assignment

	// Environment holds the TF_VAR_ variables, by their names without that prefix.
	Environment map[string]string

	// Home is the directory that ~ means in a path.
	Home string

	// Workspace is the value of terraform.workspace.
	Workspace string
}

// PreviewResult is the result of the preview plan: a second plan, of a copy of the
// configuration, which reaches the instances that the first plan skipped.
//
// Its known values are right. A value that is unknown in it may be unknown only
// in the copy.
type PreviewResult struct {
	// Changes are for instances whose keys Terraform computed itself.
	Changes []planjson.Change

	// IfConfigured are for instances whose keys were written into the copy. Each
	// counts only if the forecast finds the same key.
	IfConfigured []planjson.Change

	// NoKnownChange holds the instances with such keys in which nothing changes apart
	// from values that are unknown in the copy.
	NoKnownChange map[addrs.Instance]bool

	// Kept holds the instances that the preview plan neither deletes nor replaces. If their keys stay,
	// that holds for the original too, even where the rest of the change cannot be confirmed.
	Kept map[addrs.Instance]bool

	// Read holds the data sources that the preview plan read.
	Read []planjson.Object
}

// Forecast answers questions about one configuration in one environment. It
// evaluates lazily and caches the results, so it is not safe for concurrent use.
type Forecast struct {
	config       *config.Config
	evidence     Evidence
	describeType func(addrs.Resource) ResourceType

	// run is evidence.Run, or an empty run if there is no plan. It is never nil.
	run *planjson.Run

	workingDir string
	files      funcs.Files
	functions  map[string]function.Function

	// assigned holds the expression that each root variable is set to.
	assigned map[string]hclsyntax.Expression

	// shortCircuitsLogic is set if this version of Terraform knows that
	// "false && unknown" is false.
	shortCircuitsLogic bool

	// refinesUnknowns is set if this version of Terraform can know something about
	// an unknown value, such as that it is not null or how it starts.
	refinesUnknowns bool

	outlook outlook

	root *scope

	// instances holds every instance seen so far, in a plan or during evaluation.
	instances map[addrs.Instance]*Instance

	plan    planIndex
	cache   cache
	budget  budget
	secrets secrets

	// currentReads holds the file reads of the top-level expression that is being
	// evaluated. They move to reads when it is finished.
	currentReads []FileRead
	reads        []FileRead

	failures []Failure

	// firstLimit is the first limit that affected an answer given to a caller.
	firstLimit *Doubt
}

// outlook is how a forecast treats the values that only an apply can tell.
type outlook uint8

const (
	// asPlanned takes them as Terraform's plan does.
	asPlanned outlook = iota
	// openUpdates is the outlook of withOpenUpdates.
	openUpdates
	// withSureKeys is the outlook of the forecast that SeemsUnchanged asks.
	withSureKeys
	// guessing is the outlook of Guess.
	guessing
	// sampling is the outlook of Sample.
	sampling
)

// cache holds results that are computed on first use and that belong to no
// single module instance or resource instance.
type cache struct {
	resourceTypes    map[addrs.Resource]*ResourceType
	declaredTypes    map[*config.Declaration]declaredType
	templateFiles    map[string]hclsyntax.Expression
	isInvariant      map[hclsyntax.Expression]bool
	scopes           map[*config.Module][]*scope
	moduleInstances  map[*config.Module]map[addrs.ModuleInstance]bool
	instances        map[*config.Node][]*Instance
	readDependencies map[*config.Node][]readDependency
	idIndexes        map[*config.Node]idIndex

	// mayBeImpure is indexed by node ID. It is nil until it is first needed.
	mayBeImpure []bool

	// These are nil until they are first needed.
	followsUpdate   map[*config.Node]bool
	withOpenUpdates *Forecast
	withSureKeys    *Forecast
	guess           *Forecast
	sample          *Forecast
	attributeNames  map[addrs.Resource]map[string]bool
	storedKeys      []string
}

func newCache() cache {
	return cache{
		resourceTypes:    map[addrs.Resource]*ResourceType{},
		declaredTypes:    map[*config.Declaration]declaredType{},
		templateFiles:    map[string]hclsyntax.Expression{},
		isInvariant:      map[hclsyntax.Expression]bool{},
		scopes:           map[*config.Module][]*scope{},
		moduleInstances:  map[*config.Module]map[addrs.ModuleInstance]bool{},
		instances:        map[*config.Node][]*Instance{},
		readDependencies: map[*config.Node][]readDependency{},
		idIndexes:        map[*config.Node]idIndex{},
	}
}

// New prepares a forecast. It calls describeType once for each type of resource
// or data source that it needs to know about.
//
// It fails only if the values of the root variables cannot be read.
func New(c *config.Config, evidence Evidence, describeType func(addrs.Resource) ResourceType) (*Forecast, error) {
	workingDir, err := filepath.Abs(c.Dir)
	if err != nil {
		return nil, err
	}

	files := funcs.Files{Dir: c.Dir, Home: evidence.Home}
	f := &Forecast{
		config:       c,
		evidence:     evidence,
		describeType: describeType,
		run:          evidence.Run,
		workingDir:   filepath.ToSlash(workingDir),
		files:        files,
		functions:    funcs.Library(files),
		cache:        newCache(),
	}
	if f.run == nil {
		f.run = &planjson.Run{}
	}

	f.shortCircuitsLogic = f.EngineIsAtLeast("1.12.0", "1.10.0")
	f.refinesUnknowns = f.EngineIsAtLeast("1.6.0", "1.6.0")
	f.root = &scope{forecast: f, module: c.Root}

	f.indexPlan()
	f.findPlannedNodes()
	f.indexPreview()

	// A plan with values holds the variables that it was made with. The files may
	// have changed since then, so an error in them does not matter.
	if err := f.readAssignments(); err != nil && !f.run.HasValues {
		return nil, err
	}

	return f, nil
}

// variant returns a new forecast from the same evidence, with another outlook.
func (f *Forecast) variant(outlook outlook) *Forecast {
	// The variables were read once already, so they cannot fail now.
	variant, _ := New(f.config, f.evidence, f.describeType)
	variant.outlook = outlook

	return variant
}

// EngineIsAtLeast reports whether the plan was made by at least the given
// version of Terraform or of OpenTofu, whichever made it. An unknown version
// counts as recent.
func (f *Forecast) EngineIsAtLeast(terraform, tofu string) bool {
	actual, err := version.NewVersion(f.run.Version)
	if err != nil {
		return true
	}

	minimum := terraform
	if f.run.Engine == "tofu" {
		minimum = tofu
	}

	return actual.Core().GreaterThanOrEqual(version.Must(version.NewVersion(minimum)))
}
