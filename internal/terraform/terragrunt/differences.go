package terragrunt

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Differences says how a series of `terragrunt plan` and `terragrunt apply FILE` would differ from Terragrunt's own
// command, which is "apply" or "destroy". Terragrunt chooses exclusions, hooks and extra_arguments by the name of the
// command. applies is the number of plans and applies in the series. The result has a sentence for each difference.
func (u *Unit) Differences(command string, applies int) []string {
	return slices.Concat(
		u.exclusionDifferences(command),
		u.hookDifferences(command, applies),
		u.argumentDifferences(command),
	)
}

func (u *Unit) exclusionDifferences(command string) []string {
	if u.Exclude.stops(command) {
		return []string{fmt.Sprintf("The unit's exclude block keeps Terragrunt from running %s.", command)}
	}

	for _, used := range []string{"plan", "apply"} {
		if u.Exclude.stops(used) {
			return []string{fmt.Sprintf(
				"The unit's exclude block keeps Terragrunt from running %s, but not %s.", used, command)}
		}
	}

	return nil
}

// stops reports whether the block keeps a command from running in the unit alone, without --all.
func (e exclusion) stops(command string) bool {
	if !e.If || !e.NoRun {
		return false
	}

	return slices.ContainsFunc(e.Actions, func(action string) bool {
		return action == command || action == "all" || action == "all_except_output"
	})
}

func (h hook) runsFor(command string) bool {
	isEnabled := h.If == nil || *h.If
	return isEnabled && slices.Contains(h.Commands, command)
}

func (u *Unit) hookDifferences(command string, applies int) []string {
	var differences []string
	add := func(kind, name, format string, args ...any) {
		differences = append(differences, fmt.Sprintf("The %s %q ", kind, name)+fmt.Sprintf(format, args...))
	}

	// What a before_hook builds or writes counts only if it is there when the plan is made.
	for _, name := range slices.Sorted(maps.Keys(u.Terraform.BeforeHooks)) {
		h := u.Terraform.BeforeHooks[name]
		switch {
		case h.runsFor(command) && !h.runsFor("plan"):
			add("before_hook", name, "would not run before the changes are planned: its commands lack plan.")
		case !h.runsFor(command) && (h.runsFor("plan") || h.runsFor("apply")):
			add("before_hook", name, "would run, although its commands lack %s.", command)
		}
	}

	for _, name := range slices.Sorted(maps.Keys(u.Terraform.AfterHooks)) {
		h := u.Terraform.AfterHooks[name]
		switch {
		case h.runsFor(command) && !h.runsFor("apply"):
			add("after_hook", name, "would not run, because its commands lack apply.")
		case !h.runsFor(command) && h.runsFor("apply"):
			add("after_hook", name, "would run, although its commands lack %s.", command)
		case h.runsFor(command) && applies > 1:
			add("after_hook", name, "would run after the first stage, with the %s only half done.", command)
		}
	}

	for _, name := range slices.Sorted(maps.Keys(u.Terraform.ErrorHooks)) {
		h := u.Terraform.ErrorHooks[name]
		switch {
		case h.runsFor(command) && !h.runsFor("apply"):
			add("error_hook", name, "would not run, because its commands lack apply.")
		case !h.runsFor(command) && h.runsFor("apply"):
			add("error_hook", name, "would run, although its commands lack %s.", command)
		}
	}

	return differences
}

func (u *Unit) argumentDifferences(command string) []string {
	var differences []string

	planArguments, planEnv := u.ExtraArguments("plan")
	ownArguments, ownEnv := u.ExtraArguments(command)
	applyArguments, applyEnv := u.ExtraArguments("apply")

	if !slices.Equal(decidingArguments(planArguments), decidingArguments(ownArguments)) {
		differences = append(differences, fmt.Sprintf(
			"The unit's extra_arguments pass other variables or options to plan than to %s, "+
				"and the file would use those of plan.",
			command))
	}

	if !maps.Equal(planEnv, ownEnv) || !maps.Equal(applyEnv, ownEnv) {
		differences = append(differences, fmt.Sprintf(
			"The unit's extra_arguments set other env_vars for %s than for plan or apply, and the file runs both.",
			command))
	}

	// Before a saved plan, Terragrunt removes the flag and leaves its value behind.
	if slices.Contains(applyArguments, "-var") || slices.Contains(applyArguments, "-var-file") {
		differences = append(differences, `The unit's extra_arguments pass a variable to apply as two words, so `+
			`Terragrunt cannot apply a saved plan. Write "-var=NAME=VALUE" or "-var-file=FILE" as one word.`)
	}

	return differences
}

// cosmeticFlags change how a command runs or what it prints, but not what it plans.
var cosmeticFlags = []string{
	"auto-approve", "backup", "compact-warnings", "concise", "detailed-exitcode", "input", "json", "lock",
	"lock-timeout", "no-color", "out", "parallelism",
}

// decidingArguments returns the arguments that can change what is planned, with each flag and its value as one word.
func decidingArguments(arguments []string) []string {
	var joined []string
	for _, argument := range arguments {
		if !strings.HasPrefix(argument, "-") && len(joined) > 0 {
			joined[len(joined)-1] += "=" + argument
			continue
		}
		joined = append(joined, strings.TrimLeft(argument, "-"))
	}

	var deciding []string
	for _, argument := range joined {
		flag, _, _ := strings.Cut(argument, "=")
		if !slices.Contains(cosmeticFlags, flag) {
			deciding = append(deciding, argument)
		}
	}

	return deciding
}
