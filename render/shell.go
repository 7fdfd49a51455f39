package render

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
	"text/template"
	"unicode"

	"tfsplit/internal/project"
	"tfsplit/internal/providers"
	"tfsplit/internal/shell"
	"tfsplit/internal/terraform/cli"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

func writeShell(out *bytes.Buffer, _ Options, plans []*splitter.Plan) error {
	p, err := newProgram(plans[0])
	if err != nil {
		return err
	}
	return programTemplates().ExecuteTemplate(out, "script", p)
}

var programTemplates = sync.OnceValue(func() *template.Template {
	return parseTemplates(template.FuncMap{
		"quote": shell.Quote, "escaped": escaped, "lines": joinLines, "runtime": shellRuntime, "policy": policyValues,
		"terragruntCache": func() string { return splitter.TerragruntCache },
	}, "stages", "script", "make", "gitlab")
})

//go:embed templates/runtime/*.sh
var runtimeFiles embed.FS

// shellRuntime is shared by the script, the Makefile and the pipeline, so that
// all three run a stage in the same way.
func shellRuntime() (string, error) {
	names, err := fs.Glob(runtimeFiles, "templates/runtime/*")
	var parts []string
	for _, name := range names {
		part, err := runtimeFiles.ReadFile(name)
		if err != nil {
			return "", err
		}
		parts = append(parts, string(part))
	}
	return joinLines(parts), err
}

// policyValues hands the runtime the run policy, by the name of the shell variable for each part.
func policyValues() map[string]string {
	var covered, stepEffects []string
	for _, effect := range slices.Sorted(maps.Keys(splitter.CoveredBy)) {
		for _, action := range splitter.CoveredBy[effect] {
			covered = append(covered, fmt.Sprint(effect, " ", action))
		}
	}
	for _, effect := range splitter.StepEffects {
		stepEffects = append(stepEffects, string(effect))
	}
	return map[string]string{
		"_missing_kind":            wordings(planjson.MissingKind),
		"_missing_namespace":       wordings(planjson.MissingNamespace),
		"_webhook_down":            wordings(planjson.WebhookDown),
		"_no_cluster":              wordings(planjson.ProviderUnconfigured),
		"_needs_init":              wordings(planjson.NeedsInit),
		"_companion":               wordings(planjson.Companion),
		"_starting":                wordings(planjson.Starting...),
		"_gone":                    wordings(planjson.Gone...),
		"_barriers":                wordings(planjson.Barriers...),
		"_cluster_types":           strings.Join(providers.ClusterTypes(), "|"),
		"_release_types":           strings.Join(providers.ReleaseTypes(), "|"),
		"_after_failed_release":    splitter.AfterFailedRelease,
		"_value_flags":             joinLines(project.ValueFlags),
		"_refused_flags":           joinLines(project.RefusedFlags),
		"_dropped_flags":           joinLines(project.DroppedFlags),
		"_variables_to_load":       releases(cli.VariablesToLoad),
		"_variables_to_list_state": releases(cli.VariablesToListState),
		"_variables_to_apply":      releases(cli.VariablesToApply),
		"_target_file":             releases(cli.TargetFile),
		"_long_targets":            fmt.Sprint(cli.LongTargets),
		"_terragrunt_arguments":    strings.Join(cli.TerragruntArguments, " "),
		"_first_pause":             fmt.Sprint(splitter.FirstPause.Seconds()),
		"_longest_pause":           fmt.Sprint(splitter.LongestPause.Seconds()),
		"_covered_by":              joinLines(covered),
		"_step_effects":            strings.Join(stepEffects, "|"),
		"_handed_on_line":          splitter.HandedOnLine.String(),
		"_reserved_names":          splitter.ReservedNames.String(),
		"_due_folder":              splitter.DueFolder,
	}
}

func wordings(causes ...planjson.Cause) string {
	var all []string
	for _, cause := range causes {
		for _, text := range planjson.Wordings(cause) {
			// With a space at the end of a line, YAML would write a pipeline's whole runtime on one.
			all = append(all, strings.TrimSpace(text))
		}
	}
	return joinLines(all)
}

func releases(since cli.Since) string {
	var all []string
	for _, engine := range slices.Sorted(maps.Keys(since)) {
		all = append(all, engine+" "+since[engine])
	}
	return joinLines(all)
}

func joinLines(lines []string) string { return strings.Join(lines, "\n") }

// escaped makes one shell word on one line, from which printf %b gives the text again.
func escaped(text string) string {
	var b strings.Builder
	for _, r := range text {
		switch {
		case r == '\\':
			b.WriteString(`\\`)
		case r == '\n':
			b.WriteString(`\n`)
		case unicode.IsGraphic(r):
			b.WriteRune(r)
		default:
			for _, c := range []byte(string(r)) {
				fmt.Fprintf(&b, `\0%03o`, c)
			}
		}
	}
	return shell.Quote(b.String())
}
