// Package policy says, as data, how a stage is run. `tfsplit apply` reads it,
// and the shell runtime of generated files is given it, so that both run alike.
package policy

import (
	"slices"
	"time"

	"tfsplit/planjson"
)

// The engine's flags, as they may stand in a TF_CLI_ARGS variable.
var (
	// ValueFlags may have their value in the next word.
	ValueFlags = []string{"var", "var-file", "backend-config", "parallelism", "lock-timeout", "out", "backup", "plugin-dir", "lockfile", "from-module"}
	// RefusedFlags change what is planned, and stages are for the whole configuration and its state.
	RefusedFlags = []string{"target", "target-file", "exclude", "exclude-file", "replace", "destroy", "refresh-only", "invoke", "state", "state-out", "generate-config-out"}
	// DroppedFlags are tfsplit's to decide. It never upgrades, migrates a state, or takes an approval from the environment.
	DroppedFlags = []string{"no-color", "input", "json", "detailed-exitcode", "out", "auto-approve", "upgrade", "migrate-state", "force-copy", "from-module", "backend", "get"}
)

// Since gives, by an engine's name, its first release that does something.
type Since map[string]string

var (
	// VariablesToLoad are wanted by every command that loads the configuration: for module sources, backends and encryption.
	VariablesToLoad = Since{"tofu": "1.8.0", "terraform": "1.15.0"}
	// VariablesToListState are wanted by `state list`, which only a generated file calls.
	VariablesToListState = Since{"tofu": "1.8.0"}
	// VariablesToApply are wanted again with a saved plan. Other engines take them only beside an ephemeral one.
	VariablesToApply = Since{"tofu": "1.11.0"}
	// TargetFile takes targets from a file, which is used where they are longer than LongTargets.
	TargetFile = Since{"tofu": "1.10.0"}
)

// Sizes of a stage's targets, in bytes.
const (
	LongTargets = 30_000
	// MostTargets is what Linux takes on a command line, less room for the environment.
	MostTargets = 1_800_000
)

// TerragruntArguments come before the engine's, and make Terragrunt behave as the engine.
var TerragruntArguments = []string{"run", "--tf-forward-stdout", "--non-interactive", "--log-level", "error", "--"}

// DefaultWait is how long a run keeps trying, where nothing else is asked for.
const DefaultWait = 5 * time.Minute

// The pauses between tries double from the first to the longest.
const (
	FirstPause   = time.Second
	LongestPause = 15 * time.Second
)

// AfterFailedRelease says what a rerun needs once the apply of a Helm release has failed.
const AfterFailedRelease = `A Helm release that fails to install stays on the cluster, and may not be in the state. A rerun then fails, as its name is in use.
Find it with "helm list --all-namespaces --failed --pending". Remove it with "helm uninstall", or import it as NAMESPACE/NAME.
If it timed out on something that a later stage makes, name both under together in .tfsplit.yaml, or it will time out again.`

// Causes is a sort of error.
type Causes []planjson.Cause

var (
	// Starting is what an apply is tried again for: it may be there in a moment.
	Starting = Causes{planjson.WebhookDown, planjson.MissingKind}
	// Gone is what fails the refresh before a destroy because an earlier stage removed it.
	Gone = Causes{planjson.UnknownValue, planjson.MissingFile, planjson.MissingKind, planjson.MissingNamespace}
	// Barriers are what stages remove. A stage that still fails on one may be out of date.
	Barriers = append(Causes{planjson.ProviderUnconfigured, planjson.SchemaMismatch, planjson.FailedImport}, Gone...)
)

// Include reports whether an error is of this sort.
func (c Causes) Include(d planjson.Diagnostic) bool { return slices.Contains(c, d.Class.Cause) }
