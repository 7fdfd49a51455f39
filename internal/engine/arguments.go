package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-shellwords"
)

const cliArgs = "TF_CLI_ARGS"

// arguments joins the user's TF_CLI_ARGS variables with Config. The engine
// never sees those variables as they are: terraform-exec's own flags would
// override some, and others would break `version` or narrow a plan.
type arguments struct {
	variables     []Variable
	backendConfig []string
	parallelism   int
	lockTimeout   string
	lock, refresh bool
	// other holds, for each subcommand, the words that are passed on unread.
	other map[string][]string
}

// takesValue lists the flags whose value may be the next word.
var takesValue = []string{
	"var", "var-file", "backend-config", "parallelism", "lock-timeout", "target", "target-file", "exclude", "exclude-file",
	"replace", "out", "state", "state-out", "backup", "generate-config-out", "plugin-dir", "lockfile", "from-module", "invoke",
}

// refused lists the flags that change what is planned, so that stages would be
// worked out for something else than the whole configuration and its state.
var refused = []string{
	"target", "target-file", "exclude", "exclude-file", "replace", "destroy", "refresh-only", "invoke",
	"state", "state-out", "generate-config-out",
}

// dropped lists the flags that tfsplit decides itself. It never upgrades,
// migrates a state, or takes an approval from the environment.
var dropped = []string{
	"no-color", "input", "json", "detailed-exitcode", "out", "auto-approve",
	"upgrade", "migrate-state", "force-copy", "from-module", "backend", "get",
}

func gatherArguments(cfg Config, getenv func(string) string) (arguments, error) {
	a := arguments{lock: true, refresh: true, other: map[string][]string{}}
	// The engine puts the general variable's words after a subcommand's own, so they win.
	verbs := []string{"init", "plan", ""}
	if cfg.Verb != "" {
		verbs = []string{"init", "plan", cfg.Verb, ""}
	}
	for _, verb := range verbs {
		name := strings.TrimSuffix(cliArgs+"_"+verb, "_")
		words, err := shellwords.Parse(getenv(name))
		if err == nil {
			err = a.read(verb, words)
		}
		if err != nil {
			return a, fmt.Errorf("%s: %w\nCorrect or unset %s", name, err, name)
		}
	}
	a.variables = append(a.variables, cfg.Variables...)
	a.backendConfig = append(a.backendConfig, cfg.BackendConfig...)
	a.parallelism = cmp.Or(cfg.Parallelism, a.parallelism, 10)
	a.lockTimeout = cmp.Or(cfg.LockTimeout, a.lockTimeout, "0s")
	return a, checkVariableFiles(cfg.Dir, a.variables)
}

func (a *arguments) read(verb string, words []string) error {
	for len(words) > 0 {
		word := words[0]
		words = words[1:]
		if !strings.HasPrefix(word, "-") {
			return fmt.Errorf("it holds a word that is no flag")
		}
		flag, value, hasValue := strings.Cut(strings.TrimLeft(word, "-"), "=")
		if !hasValue && slices.Contains(takesValue, flag) {
			if len(words) == 0 {
				return fmt.Errorf("-%s has no value", flag)
			}
			value, words = words[0], words[1:]
			word += "=" + value
		}
		if err := a.take(verb, flag, value, word); err != nil {
			return err
		}
	}
	return nil
}

func (a *arguments) take(verb, flag, value, word string) (err error) {
	switch {
	case slices.Contains(dropped, flag):
	case slices.Contains(refused, flag):
		return fmt.Errorf("-%s changes what is planned, and stages are worked out from a plan of the whole configuration", flag)
	case flag == "backend-config":
		a.backendConfig = append(a.backendConfig, value)
	case verb == "init":
		a.other[verb] = append(a.other[verb], word)
	case flag == "var-file":
		a.variables = append(a.variables, Variable{File: value})
	case flag == "var":
		name, text, ok := strings.Cut(value, "=")
		if !ok {
			return fmt.Errorf("-var must be given NAME=VALUE")
		}
		a.variables = append(a.variables, Variable{Name: name, Value: text})
	case flag == "parallelism":
		a.parallelism, err = strconv.Atoi(value)
	case flag == "lock-timeout":
		a.lockTimeout = value
	case flag == "lock":
		a.lock, err = strconv.ParseBool(cmp.Or(value, "true"))
	case flag == "refresh":
		a.refresh, err = strconv.ParseBool(cmp.Or(value, "true"))
	case verb == "plan":
		a.other[verb] = append(a.other[verb], word)
	case verb == "":
		a.other["plan"] = append(a.other["plan"], word)
		fallthrough
	default:
		a.other["apply"] = append(a.other["apply"], word)
	}
	if err != nil {
		return fmt.Errorf("-%s cannot be %q", flag, value)
	}
	return nil
}

// splitVariables keeps the user's order. terraform-exec puts every -var-file
// before every -var, so all up to the last file go ahead of its arguments, as
// words, and only the values after that go through it.
func splitVariables(variables []Variable) (words, assignments []string) {
	ahead := len(variables)
	for ahead > 0 && variables[ahead-1].File == "" {
		ahead--
	}
	for _, v := range variables[ahead:] {
		assignments = append(assignments, v.Name+"="+v.Value)
	}
	return variableWords(variables[:ahead]), assignments
}

func variableWords(variables []Variable) []string {
	var words []string
	for _, v := range variables {
		if v.File != "" {
			words = append(words, "-var-file="+v.File)
		} else {
			words = append(words, "-var="+v.Name+"="+v.Value)
		}
	}
	return words
}

// joinWords writes words as the engine reads a TF_CLI_ARGS variable.
func joinWords(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'"
	}
	return strings.Join(quoted, " ")
}

// staticWords are the variables for a command that only loads the
// configuration. Module sources can use them, and so can OpenTofu's backend
// and state encryption.
func (e *Engine) staticWords() []string {
	if e.since(tofu, "1.8.0") || e.since(terraform, "1.15.0") {
		return variableWords(e.args.variables)
	}
	return nil
}
