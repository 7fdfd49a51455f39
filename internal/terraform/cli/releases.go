package cli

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
