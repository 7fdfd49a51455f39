package planner

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"tfsplit/internal/engine"
	"tfsplit/internal/forecast"
)

// shortestSecret keeps values such as "1" or "dev" from being cut out of every word that holds them.
const shortestSecret = 6

// Redact hides the values of variables in text from the engine: all that were
// given on the command line or in the environment, and the sensitive ones.
func (a *Analysis) Redact(text string) string {
	var sensitive []string
	if a.config != nil && a.input.Run != nil {
		for name, variable := range a.config.Root.Variables {
			if variable.Flag("sensitive") {
				sensitive = append(sensitive, forecast.Strings(a.input.Run.Variables[name])...)
			}
		}
	}
	return conceal(text, a.input.Variables, sensitive)
}

// concealed does for an error that comes before any analysis what Redact does afterwards.
func concealed(err error, variables []Variable, backendConfig []string) error {
	if err == nil {
		return nil
	}
	var values []string
	for _, argument := range backendConfig {
		_, value, _ := engine.BackendSetting(argument)
		values = append(values, value)
	}
	return Reworded(err, conceal(err.Error(), variables, values))
}

func conceal(text string, variables []Variable, values []string) string {
	for _, v := range variables {
		values = append(values, v.Value)
	}
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "TF_VAR_") {
			values = append(values, value)
		}
	}
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a, b)) })
	var pairs []string
	for _, value := range values {
		if len(value) >= shortestSecret {
			pairs = append(pairs, value, "(hidden)")
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
