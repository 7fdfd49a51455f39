package project

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"

	"tfsplit/internal/terraform/terragrunt"
)

// TerraformCall is an `apply` or a `destroy` that was meant for Terraform, and that tfsplit was given in its place.
// Whoever made the call has run init, and has put together all of its arguments and environment.
type TerraformCall struct {
	// Dir is the argument of -chdir, or "." without one.
	Dir string

	Destroy     bool
	AutoApprove bool
	NoInput     bool
	NoColor     bool

	// Targets and Replace are the arguments of -target and -replace.
	Targets, Replace []string

	// Unit is set by the caller if Dir is where Terragrunt runs the engine for a unit.
	Unit *terragrunt.Layout
	// WinsOverOptions is set by the caller if the user gave tfsplit no flags of its own. The call's arguments are then
	// the user's flags, and the Options hold only what .tfsplit.yaml says.
	WinsOverOptions bool

	arguments Arguments
}

// passedOnFlags are the flags of `terraform apply` that mean the same for the apply of each stage.
var passedOnFlags = []string{
	"backup", "compact-warnings", "concise", "consolidate-errors", "consolidate-warnings", "deprecation",
	"ignore-remote-version", "show-sensitive", "suppress-forget-errors",
}

// ReadTerraformCall reads Terraform's command line, together with the TF_CLI_ARGS variables that count for it. It
// returns nil for a command that has nothing to stage: any other subcommand, the apply of a saved plan, or a request
// for help. It fails on an argument that a staged run cannot honour.
func ReadTerraformCall(args []string, env Environ) (*TerraformCall, error) {
	call := &TerraformCall{Dir: ".", arguments: defaultArguments()}
	if len(args) > 0 && strings.HasPrefix(args[0], "-chdir=") {
		call.Dir = strings.TrimPrefix(args[0], "-chdir=")
		args = args[1:]
	}

	if len(args) == 0 || args[0] != "apply" && args[0] != "destroy" {
		return nil, nil
	}
	subcommand := args[0]
	call.Destroy = subcommand == "destroy"

	var words []string
	for _, name := range []string{argumentsVariable(subcommand), argumentsVariable(allSubcommands)} {
		fromVariable, err := shellwords.Parse(env[name])
		if err != nil {
			return nil, fmt.Errorf("%s: %w\nCorrect or unset %s", name, err, name)
		}
		words = append(words, fromVariable...)
	}

	flags, savedPlans, err := splitFlags(append(words, args[1:]...))
	if err != nil {
		return nil, err
	}
	if len(savedPlans) > 0 || slices.ContainsFunc(flags, asksForInformation) {
		return nil, nil
	}

	for _, f := range flags {
		if err := call.add(f); err != nil {
			return nil, fmt.Errorf("%w\ntfsplit runs `%s` in stages. Leave that argument out, or call Terraform itself",
				err, subcommand)
		}
	}

	return call, nil
}

func asksForInformation(f flag) bool {
	return slices.Contains([]string{"h", "help", "v", "version"}, f.name)
}

func (c *TerraformCall) add(f flag) error {
	switch f.name {
	case "auto-approve", "input", "no-color", "destroy":
		return c.setSwitch(f)
	case "target":
		c.Targets = append(c.Targets, f.value)
		return nil
	case "replace":
		c.Replace = append(c.Replace, f.value)
		return nil
	case "var", "var-file", "parallelism", "lock", "lock-timeout", "refresh":
		// One apply both plans and applies with these.
		return c.arguments.add(allSubcommands, f)
	}

	if slices.Contains(passedOnFlags, f.name) || slices.Contains(RefusedFlags, f.name) {
		return c.arguments.add("apply", f)
	}

	return fmt.Errorf("-%s is not supported", f.name)
}

func (c *TerraformCall) setSwitch(f flag) error {
	isOn, err := f.boolean()
	if err != nil {
		return fmt.Errorf("-%s cannot be %q", f.name, f.value)
	}

	switch f.name {
	case "auto-approve":
		c.AutoApprove = isOn
	case "input":
		c.NoInput = !isOn
	case "no-color":
		c.NoColor = isOn
	case "destroy":
		c.Destroy = c.Destroy || isOn
	}

	return nil
}

// takeCall makes the root module that of its Call.
func (r *Root) takeCall() error {
	options := r.Options

	if unit := r.Call.Unit; unit != nil {
		if len(options.BackendConfig) > 0 {
			return errUnitBackend
		}

		r.WorkDir = unit.WorkDir
		options = withAbsoluteFiles(options, unit.Dir)
	}

	// The caller's init has chosen the backend.
	options.BackendConfig = nil

	r.Args = r.Call.arguments
	r.Args.Variables = slices.Clone(r.Args.Variables)

	if r.Call.WinsOverOptions {
		r.Args.addWeakerOptions(options)
	} else {
		r.Args.addOptions(options)
	}

	return nil
}

// addWeakerOptions adds the options, over which the arguments so far win.
func (a *Arguments) addWeakerOptions(options Options) {
	a.Variables = slices.Concat(options.Variables, a.Variables)
	options.Variables = nil

	defaults := defaultArguments().Apply
	if a.Apply.Parallelism != defaults.Parallelism {
		options.Parallelism = 0
	}
	if a.Apply.LockTimeout != defaults.LockTimeout {
		options.LockTimeout = ""
	}

	a.addOptions(options)
}
