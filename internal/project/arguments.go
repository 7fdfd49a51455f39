package project

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-shellwords"
)

// CLIArgs starts the name of each variable that holds arguments for the engine.
const CLIArgs = "TF_CLI_ARGS"

// Arguments joins the user's TF_CLI_ARGS variables with the Options. The engine
// never sees those variables as they are: terraform-exec's own flags would
// override some, and others would break `version` or narrow a plan.
type Arguments struct {
	Variables []Variable
	// FromUnit is how many of the first Variables Terragrunt gives a plan itself.
	FromUnit      int
	BackendConfig []string
	Plan, Apply   Operation
	Refresh       bool
	// Other holds, for each subcommand, the words that are passed on unread.
	Other map[string][]string
	// refusal is the first fault in them. It matters only where the engine is run.
	refusal error
}

// Operation holds the arguments that a plan and an apply each have of their own.
type Operation struct {
	Parallelism int
	Lock        bool
	LockTimeout string
}

// DefaultParallelism is the engine's.
const DefaultParallelism = 10

func gatherArguments(opts Options, env Environ) Arguments {
	a := readArguments(opts.Command, env)
	a.add(opts)
	return a
}

// readArguments reads the variables that count for a command of tfsplit's.
func readArguments(command string, env Environ) Arguments {
	usual := Operation{Parallelism: DefaultParallelism, Lock: true, LockTimeout: "0s"}
	a := Arguments{Plan: usual, Apply: usual, Refresh: true, Other: map[string][]string{}}
	// The engine puts the general variable's words after a subcommand's own, so they win.
	verbs := []string{"init", "plan", ""}
	if command == "apply" || command == "destroy" {
		verbs = []string{"init", "plan", command, ""}
	}
	for _, verb := range verbs {
		name := strings.TrimSuffix(CLIArgs+"_"+verb, "_")
		words, err := shellwords.Parse(env[name])
		if err = cmp.Or(err, a.read(verb, words)); err != nil && a.refusal == nil {
			a.refusal = fmt.Errorf("%s: %w\nCorrect or unset %s", name, err, name)
		}
	}
	return a
}

// add lays the options over the arguments.
func (a *Arguments) add(opts Options) {
	a.Variables = append(a.Variables, opts.Variables...)
	a.BackendConfig = append(a.BackendConfig, opts.BackendConfig...)
	for _, o := range a.operations("") {
		o.Parallelism, o.LockTimeout = cmp.Or(opts.Parallelism, o.Parallelism), cmp.Or(opts.LockTimeout, o.LockTimeout)
	}
}

// operations returns those that the arguments for a subcommand, or for all, count for.
func (a *Arguments) operations(verb string) []*Operation {
	switch verb {
	case "":
		return []*Operation{&a.Plan, &a.Apply}
	case "plan":
		return []*Operation{&a.Plan}
	}
	return []*Operation{&a.Apply}
}

// read takes all that it can, and returns the first fault.
func (a *Arguments) read(verb string, words []string) (fault error) {
	for len(words) > 0 {
		word := words[0]
		words = words[1:]
		if !strings.HasPrefix(word, "-") {
			fault = cmp.Or(fault, errors.New("it holds a word that is no flag"))
			continue
		}
		flag, value, hasValue := strings.Cut(strings.TrimLeft(word, "-"), "=")
		if !hasValue && slices.Contains(ValueFlags, flag) {
			if len(words) == 0 {
				return fmt.Errorf("-%s has no value", flag)
			}
			value, words = words[0], words[1:]
			word += "=" + value
		}
		fault = cmp.Or(fault, a.take(verb, flag, value, word))
	}
	return fault
}

func (a *Arguments) take(verb, flag, value, word string) (err error) {
	switch {
	case slices.Contains(DroppedFlags, flag):
	case slices.Contains(RefusedFlags, flag):
		return fmt.Errorf("-%s changes what is planned, and stages are worked out from a plan of the whole configuration", flag)
	case flag == "backend-config":
		a.BackendConfig = append(a.BackendConfig, value)
	case verb == "init":
		a.Other[verb] = append(a.Other[verb], word)
	case flag == "var-file":
		a.Variables = append(a.Variables, Variable{File: value})
	case flag == "var":
		name, text, ok := strings.Cut(value, "=")
		if !ok {
			return fmt.Errorf("-var must be given NAME=VALUE")
		}
		a.Variables = append(a.Variables, Variable{Name: name, Value: text})
	case flag == "parallelism", flag == "lock", flag == "lock-timeout":
		for _, o := range a.operations(verb) {
			err = o.set(flag, value)
		}
	case flag == "refresh":
		a.Refresh, err = strconv.ParseBool(cmp.Or(value, "true"))
	case verb == "plan":
		a.Other[verb] = append(a.Other[verb], word)
	case verb == "":
		a.Other["plan"] = append(a.Other["plan"], word)
		fallthrough
	default:
		a.Other["apply"] = append(a.Other["apply"], word)
	}
	if err != nil {
		return fmt.Errorf("-%s cannot be %q", flag, value)
	}
	return nil
}

func (o *Operation) set(flag, value string) (err error) {
	switch flag {
	case "parallelism":
		o.Parallelism, err = strconv.Atoi(value)
	case "lock":
		o.Lock, err = strconv.ParseBool(cmp.Or(value, "true"))
	default:
		o.LockTimeout = value
	}
	return err
}
