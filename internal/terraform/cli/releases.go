package cli

// Since gives the first release of each engine that has a feature. An engine without an entry lacks it.
type Since map[string]string

var (
	// VariablesToLoad says that every command that loads the configuration takes variables, for module sources,
	// backends and state encryption.
	VariablesToLoad = Since{Tofu: "1.8.0", Terraform: "1.15.0"}
	// VariablesToListState says that `state list` and `workspace list` take variables.
	VariablesToListState = Since{Tofu: "1.8.0"}
	// VariablesToApply says that the apply of a saved plan takes variables. Other releases take them only if one of
	// them is ephemeral.
	VariablesToApply = Since{Tofu: "1.11.0"}
	// TargetFile says that a plan takes its targets from a file.
	TargetFile = Since{Tofu: "1.10.0"}
	// excludeFlag says that a plan takes -exclude.
	excludeFlag = Since{Tofu: "1.9.0"}
)

// Sizes of a plan's targets, in bytes.
const (
	// LongTargets is the size from which targets go in a file, if the engine takes one.
	LongTargets = 30_000
	// MostTargets is what Linux takes on a command line, less some space for the environment.
	MostTargets = 1_800_000
)

// TerragruntArguments come before the engine's own, and make Terragrunt behave as the engine.
var TerragruntArguments = []string{"run", "--tf-forward-stdout", "--non-interactive", "--log-level", "error", "--"}
