package project

// The engine's flags, as they may stand in a TF_CLI_ARGS variable.
var (
	// ValueFlags may have their value in the next word.
	ValueFlags = []string{"var", "var-file", "backend-config", "parallelism", "lock-timeout", "out", "backup", "plugin-dir", "lockfile", "from-module"}
	// RefusedFlags change what is planned, and stages are for the whole configuration and its state.
	RefusedFlags = []string{"target", "target-file", "exclude", "exclude-file", "replace", "destroy", "refresh-only", "invoke", "state", "state-out", "generate-config-out"}
	// DroppedFlags are tfsplit's to decide. It never upgrades, migrates a state, or takes an approval from the environment.
	DroppedFlags = []string{"no-color", "input", "json", "detailed-exitcode", "out", "auto-approve", "upgrade", "migrate-state", "force-copy", "from-module", "backend", "get"}
)
