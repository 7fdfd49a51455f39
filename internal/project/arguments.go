package project

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-shellwords"

	"tfsplit/internal/terraform/cli"
)

// Terraform's flags, as they may stand in a TF_CLI_ARGS variable.
var (
	// ValueFlags may have their value in the next word.
	ValueFlags = []string{
		"var", "var-file", "backend-config", "parallelism", "lock-timeout", "out", "backup", "plugin-dir", "lockfile",
		"from-module", "target", "replace",
	}
	// RefusedFlags change what is planned, whereas stages are for the whole configuration and its state. Most of them
	// have a value.
	RefusedFlags = []string{
		"target", "target-file", "exclude", "exclude-file", "replace", "destroy", "refresh-only", "invoke", "state",
		"state-out", "generate-config-out",
	}
	// DroppedFlags are for tfsplit to decide. It never upgrades a provider, migrates a state, or takes an approval
	// from the environment.
	DroppedFlags = []string{
		"no-color", "input", "json", "detailed-exitcode", "out", "auto-approve", "upgrade", "migrate-state",
		"force-copy", "from-module", "backend", "get",
	}
)

// allSubcommands takes the place of a subcommand's name for the arguments in TF_CLI_ARGS itself.
const allSubcommands = ""

// Arguments combines the user's TF_CLI_ARGS variables with the Options. Terraform never sees those variables as they
// are: terraform-exec's own flags would override some, and others would break `version` or narrow a plan.
//
// The fields are those of cli.Arguments.
type Arguments struct {
	Variables      []Variable
	FromTerragrunt int
	BackendConfig  []string
	Plan, Apply    cli.Operation
	Refresh        bool
	Other          map[string][]string

	// refusal is the first mistake in the arguments. It matters only to a command that runs Terraform.
	refusal error
}

func (a *Arguments) forEngine() cli.Arguments {
	arguments := cli.Arguments{
		FromTerragrunt: a.FromTerragrunt,
		BackendConfig:  a.BackendConfig,
		Plan:           a.Plan,
		Apply:          a.Apply,
		Refresh:        a.Refresh,
		Other:          a.Other,
	}
	for _, variable := range a.Variables {
		arguments.Variables = append(arguments.Variables, cli.Variable(variable))
	}

	return arguments
}

func gatherArguments(options Options, env Environ) Arguments {
	arguments := ArgumentsFromEnvironment(options.Command, env)
	arguments.addOptions(options)

	return arguments
}

func defaultArguments() Arguments {
	operation := cli.Operation{Parallelism: cli.DefaultParallelism, Lock: true, LockTimeout: "0s"}
	return Arguments{Plan: operation, Apply: operation, Refresh: true, Other: map[string][]string{}}
}

// ArgumentsFromEnvironment reads the TF_CLI_ARGS variables that count for a tfsplit command.
func ArgumentsFromEnvironment(command string, env Environ) Arguments {
	subcommands := []string{"init", "plan"}
	if command == "apply" || command == "destroy" {
		subcommands = append(subcommands, command)
	}
	// Terraform puts the arguments of the general variable after a subcommand's own, so they win.
	subcommands = append(subcommands, allSubcommands)

	arguments := defaultArguments()
	for _, subcommand := range subcommands {
		name := argumentsVariable(subcommand)

		words, err := shellwords.Parse(env[name])
		if err == nil {
			err = arguments.read(subcommand, words)
		}
		if err != nil {
			arguments.refuse(fmt.Errorf("%s: %w\nCorrect or unset %s", name, err, name))
		}
	}

	return arguments
}

func argumentsVariable(subcommand string) string {
	if subcommand == allSubcommands {
		return cli.ArgumentsVariable
	}

	return cli.ArgumentsVariable + "_" + subcommand
}

// refuse keeps the first mistake.
func (a *Arguments) refuse(err error) {
	if a.refusal == nil {
		a.refusal = err
	}
}

// addOptions adds the options, which win over the arguments so far.
func (a *Arguments) addOptions(options Options) {
	a.Variables = append(a.Variables, options.Variables...)
	a.BackendConfig = append(a.BackendConfig, options.BackendConfig...)

	for _, operation := range a.operations(allSubcommands) {
		operation.Parallelism = cmp.Or(options.Parallelism, operation.Parallelism)
		operation.LockTimeout = cmp.Or(options.LockTimeout, operation.LockTimeout)
	}
}

// operations returns the operations that the arguments of a subcommand count for.
func (a *Arguments) operations(subcommand string) []*cli.Operation {
	switch subcommand {
	case allSubcommands:
		return []*cli.Operation{&a.Plan, &a.Apply}
	case "plan":
		return []*cli.Operation{&a.Plan}
	default:
		return []*cli.Operation{&a.Apply}
	}
}

// flag is one of Terraform's flags.
type flag struct {
	// name has no dashes.
	name     string
	value    string
	hasValue bool
}

func (f flag) String() string {
	if !f.hasValue {
		return "-" + f.name
	}

	return "-" + f.name + "=" + f.value
}

// boolean returns the value of a flag such as -lock, which is true if it has none.
func (f flag) boolean() (bool, error) {
	return strconv.ParseBool(cmp.Or(f.value, "true"))
}

// takesValue reports whether a flag's value may be in the next word.
func takesValue(name string) bool {
	switch name {
	case "destroy", "refresh-only":
		return false
	case "deprecation", "json-into":
		return true
	default:
		return slices.Contains(ValueFlags, name) || slices.Contains(RefusedFlags, name)
	}
}

// splitFlags separates Terraform's flags from the other words. On an error it returns those before the mistake.
func splitFlags(words []string) (flags []flag, others []string, err error) {
	for i := 0; i < len(words); i++ {
		if !strings.HasPrefix(words[i], "-") {
			others = append(others, words[i])
			continue
		}

		var f flag
		f.name, f.value, f.hasValue = strings.Cut(strings.TrimLeft(words[i], "-"), "=")
		if !f.hasValue && takesValue(f.name) {
			i++
			if i == len(words) {
				return flags, others, fmt.Errorf("-%s has no value", f.name)
			}

			f.value = words[i]
			f.hasValue = true
		}

		flags = append(flags, f)
	}

	return flags, others, nil
}

// read adds all the arguments of a subcommand that it can, and returns the first mistake. No error quotes a word that
// may be a variable's value.
func (a *Arguments) read(subcommand string, words []string) error {
	flags, others, firstErr := splitFlags(words)
	if firstErr == nil && len(others) > 0 {
		firstErr = errors.New("it has a word that is not a flag")
	}

	for _, f := range flags {
		err := a.add(subcommand, f)
		if firstErr == nil {
			firstErr = err
		}
	}

	return firstErr
}

func (a *Arguments) add(subcommand string, f flag) error {
	if slices.Contains(DroppedFlags, f.name) {
		return nil
	}
	if f.name == "target" || f.name == "replace" {
		return fmt.Errorf("-%s changes what is planned, so it cannot be passed on to every stage: give tfsplit --%[1]s",
			f.name)
	}
	if slices.Contains(RefusedFlags, f.name) {
		return fmt.Errorf("-%s changes what is planned, and stages are computed from a plan of the whole configuration",
			f.name)
	}

	if f.name == "backend-config" {
		a.BackendConfig = append(a.BackendConfig, f.value)
		return nil
	}
	if subcommand == "init" {
		a.Other["init"] = append(a.Other["init"], f.String())
		return nil
	}

	switch f.name {
	case "var-file":
		a.Variables = append(a.Variables, Variable{File: f.value})

	case "var":
		name, value, found := strings.Cut(f.value, "=")
		if !found {
			return errors.New("-var must be given NAME=VALUE")
		}
		a.Variables = append(a.Variables, Variable{Name: name, Value: value})

	case "parallelism", "lock", "lock-timeout", "refresh":
		if err := a.set(subcommand, f); err != nil {
			return fmt.Errorf("-%s cannot be %q", f.name, f.value)
		}

	default:
		a.passOn(subcommand, f)
	}

	return nil
}

// set sets one of the options that terraform-exec always gives, and that would otherwise override the user's.
func (a *Arguments) set(subcommand string, f flag) (err error) {
	for _, operation := range a.operations(subcommand) {
		switch f.name {
		case "parallelism":
			operation.Parallelism, err = strconv.Atoi(f.value)
		case "lock":
			operation.Lock, err = f.boolean()
		case "lock-timeout":
			operation.LockTimeout = f.value
		case "refresh":
			a.Refresh, err = f.boolean()
		}
	}

	return err
}

// passOn keeps a flag that tfsplit does not read. Those of destroy go to the apply of the saved plan.
func (a *Arguments) passOn(subcommand string, f flag) {
	if subcommand == "plan" || subcommand == allSubcommands {
		a.Other["plan"] = append(a.Other["plan"], f.String())
	}
	if subcommand != "plan" {
		a.Other["apply"] = append(a.Other["apply"], f.String())
	}
}
