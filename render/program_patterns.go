package render

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"tfsplit/internal/lists"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// This file turns the rules of a run into lists and regular expressions, with
// which a generated file compares the lines of `plan -json`. The expressions
// are POSIX extended ones, for grep -E.

// Patterns for an instance key that may be anything, or absent. At the end of an
// address a simple one will do. Elsewhere it must stop at the end of its own key.
const (
	anyLastKey = `(\[.*\])?`
	anyKey     = `(\[([0-9]+|"([^"\\]|\\.)*")\])?`
)

// maxPatterns is the number of listed changes up to which all are written as
// regular expressions. grep takes too long to compile many thousands.
const maxPatterns = 200

// reviewRules says which changes a file may apply.
type reviewRules struct {
	// Reviewed holds patterns for the lines "EFFECT ADDRESS" of a real plan. It
	// has a section for each stage, with what is allowed from that stage on.
	Reviewed []string
	// ReviewedAsText is a list of the same form with plain lines. Only a large stage plan has one.
	ReviewedAsText []string
	Harmless       harmlessActions
}

// harmlessActions match the actions that do not stop a run, although they are not listed.
type harmlessActions struct {
	Attended string
	// Targeted and Last are for a stage of a run with nobody to ask.
	Targeted string
	Last     string
}

var allActions = []splitter.Action{
	splitter.Create, splitter.Update, splitter.Replace, splitter.Delete,
	splitter.Forget, splitter.Import, splitter.Move, splitter.ReplaceTainted, splitter.DeleteDeposed,
}

func newReviewRules(plan *splitter.Plan) reviewRules {
	unattended := plan.Basis.UnattendedMode()
	lastIsTargeted := len(plan.Stages[len(plan.Stages)-1].Targets) > 0
	rules := reviewRules{Harmless: harmlessActions{
		Attended: harmlessPattern(splitter.Attended, true),
		Targeted: harmlessPattern(unattended, true),
		Last:     harmlessPattern(unattended, lastIsTargeted),
	}}

	entries := splitter.ReviewEntries(plan.Stages)
	patterns := map[int][]string{}
	texts := map[int][]string{}
	for _, entry := range entries {
		for stage, actions := range actionsByFirstStage(entry) {
			if len(entries) <= maxPatterns || entry.HasUnknownKey() {
				pattern := group(actions) + " " + addressPattern(addrs.Target(entry.Address), false)
				patterns[stage] = append(patterns[stage], pattern)
				continue
			}
			for _, action := range actions {
				texts[stage] = append(texts[stage], string(action)+" "+entry.Address.String())
			}
		}
	}

	rules.Reviewed = inSections(patterns, len(plan.Stages))
	if len(texts) > 0 {
		rules.ReviewedAsText = inSections(texts, len(plan.Stages))
	}
	return rules
}

// actionsByFirstStage returns the actions that an entry covers, by the first stage in which it does.
func actionsByFirstStage(entry splitter.ReviewEntry) map[int][]splitter.Action {
	actions := map[int][]splitter.Action{}
	for _, action := range allActions {
		if first, covers := entry.FirstStage(action); covers {
			actions[first] = append(actions[first], action)
		}
	}
	return actions
}

// inSections lists the lines of each stage under a heading, at which the shell cuts the list off.
func inSections(byStage map[int][]string, stages int) []string {
	var lines []string
	for stage := 1; stage <= stages; stage++ {
		lines = append(lines, fmt.Sprintf("# From stage %d on", stage))
		lines = append(lines, lists.Distinct(byStage[stage])...)
	}
	return lines
}

// harmlessPattern matches the actions that may go unlisted. It is empty if there are none.
func harmlessPattern(mode splitter.ReviewMode, targeted bool) string {
	return alternatives(lists.Filter(allActions, func(action splitter.Action) bool {
		return mode.Unlisted(action, targeted) != splitter.Refuse
	}))
}

// addressPattern returns the pattern of the instances that an address stands for.
// If loose is set, the address is read as in .tfsplit.yaml, where a key that is
// left out stands for every key.
func addressPattern(target addrs.Target, loose bool) string {
	keyPattern := func(key addrs.Key, wildcard string) string {
		if key.IsUnknown() || loose && key.IsZero() {
			return wildcard
		}
		return regexp.QuoteMeta(key.String())
	}

	pattern := ".*"
	if !target.IsModule() {
		pattern = regexp.QuoteMeta(target.Resource.String()) + keyPattern(target.Key, anyLastKey)
	}
	for module := target.Module; !module.IsRoot(); module = module.Parent() {
		pattern = `module\.` + module.Name() + keyPattern(module.Key(), anyKey) + `\.` + pattern
	}
	return pattern
}

// programStep is a step, with the patterns that decide whether it is due.
type programStep struct {
	splitter.Step
	ID            string
	Lines         []string
	AfterPattern  string
	BeforePattern string
	// DueOn and DueAgainOn match the actions on "before" that make the step due:
	// in a checkout that has no record of it, and in one where it has succeeded.
	DueOn      string
	DueAgainOn string
}

func programSteps(plan *splitter.Plan) []programStep {
	var steps []programStep
	for _, step := range plan.Steps {
		steps = append(steps, programStep{
			Step:          step,
			ID:            splitter.StepID(plan.Run.Environment, step.Name),
			Lines:         strings.Split(strings.TrimRight(step.Text, "\n"), "\n"),
			AfterPattern:  hintPattern(step.After),
			BeforePattern: hintPattern(step.Before),
			DueOn:         alternatives(step.DueActions(splitter.StepUnrecorded)),
			DueAgainOn:    alternatives(step.DueActions(splitter.StepSucceeded)),
		})
	}
	return steps
}

// hintPattern returns the pattern of the instances that addresses from .tfsplit.yaml select.
func hintPattern(addresses []string) string {
	var patterns []string
	for _, address := range addresses {
		target, _ := addrs.ParseTarget(address) // The stage plan has been validated.
		patterns = append(patterns, addressPattern(target, true))
	}
	return alternatives(patterns)
}

// instancesPattern returns the pattern of exactly these instances.
func instancesPattern(addresses []string) string {
	var patterns []string
	for _, address := range addresses {
		target, _ := addrs.ParseTarget(address) // The stage plan has been validated.
		patterns = append(patterns, addressPattern(target, false))
	}
	return alternatives(patterns)
}

// retryPatterns holds planjson.Retries as patterns of the errors after which a stage is planned again.
type retryPatterns struct {
	// Always is where the shell's list for plans and applies starts. Each stage may add to that list.
	Always string
	// OnceApplied is added after the first stage.
	OnceApplied []string
	// Starting counts only for an apply. It is empty if the stages do not touch a cluster.
	Starting string
	// AfterProgress counts only for an apply that made progress. It is escaped for double quotes.
	AfterProgress string
	// NeverForType is the resource type whose failed apply is never retried.
	NeverForType string

	// Gone matches the errors after which a destroy is planned without a refresh.
	// So does NoCluster, if the state has no resource of one of the ClusterTypes.
	Gone         []string
	NoCluster    []string
	ClusterTypes string
}

func newRetryPatterns(plan *splitter.Plan) retryPatterns {
	onCluster := touchesCluster(plan)

	var always, starting, onceApplied, afterProgress []string
	for _, retry := range planjson.Retries {
		patterns := errorPatterns(retry.Texts())
		isAboutCluster := slices.ContainsFunc(retry.Causes, func(cause planjson.Cause) bool {
			return slices.Contains(planjson.Starting, cause)
		})

		switch {
		case isAboutCluster && !onCluster:
			continue
		case retry.If == planjson.SupplierApplied:
			continue // These differ from stage to stage. See awaitedPatterns.
		case retry.If == planjson.AnythingApplied:
			onceApplied = append(onceApplied, alternatives(patterns))
		case retry.If == planjson.MadeProgress:
			afterProgress = append(afterProgress, patterns...)
		case isAboutCluster:
			starting = append(starting, patterns...)
		default:
			always = append(always, patterns...)
		}
	}
	if onCluster {
		// These errors say nothing of their own, and come beside those of a webhook.
		always = append(always, errorPatterns(planjson.ErrorTexts(planjson.Companion))...)
	}

	gone := []string{`"snippet":\{"context":"data `, `"snippet":\{"context":"ephemeral `}
	for _, cause := range planjson.Gone {
		gone = append(gone, errorPatterns(planjson.ErrorTexts(cause))...)
	}

	return retryPatterns{
		Always:        alternatives(always),
		OnceApplied:   lists.Distinct(onceApplied),
		Starting:      alternatives(starting),
		AfterProgress: inDoubleQuotes(alternatives(afterProgress)),
		NeverForType:  planjson.NeverRetriedType,
		Gone:          lists.Distinct(gone),
		NoCluster:     errorPatterns(planjson.ErrorTexts(planjson.ProviderUnconfigured)),
		ClusterTypes:  alternatives(providers.ClusterProviderTypes()),
	}
}

// touchesCluster reports whether the stages change an object on a Kubernetes cluster, or wait for one.
func touchesCluster(plan *splitter.Plan) bool {
	for _, stage := range plan.Stages {
		if len(awaitedPatterns(stage.Reasons)) > 0 {
			return true
		}
	}

	return slices.ContainsFunc(splitter.ListedChanges(plan.Stages), func(change splitter.PlannedChange) bool {
		providerType, _, _ := strings.Cut(change.Address.Resource.Type, "_")
		return slices.Contains(providers.ClusterProviderTypes(), providerType)
	})
}

// awaitedPatterns match the errors about a kind or a namespace that one of the reasons supplies.
func awaitedPatterns(reasons []splitter.Reason) []string {
	var patterns []string
	for _, reason := range reasons {
		awaited := reason.Awaits
		if awaited.Namespace {
			patterns = append(patterns, errorPatterns(planjson.ErrorTexts(planjson.MissingNamespace))...)
		}
		if awaited.Kind == "" && awaited.Group == "" {
			continue
		}

		for _, text := range planjson.ErrorTexts(planjson.MissingKind) {
			switch {
			case !strings.HasSuffix(text, " kind"):
				// This message does not go on to name the kind.
				patterns = append(patterns, errorPattern(text))
			case awaited.Kind != "" && awaited.Kind != "*":
				patterns = append(patterns, errorPattern(text+` "`+awaited.Kind+`"`))
			default:
				patterns = append(patterns, errorPattern(text)+` .*"`+regexp.QuoteMeta(awaited.Group))
			}
		}
	}

	slices.Sort(patterns)
	return slices.Compact(patterns)
}

// errorPattern matches a text in an error, whether that is plain text or JSON.
func errorPattern(text string) string {
	return strings.NewReplacer(`"`, `\\?"`, `'`, ".").Replace(regexp.QuoteMeta(text))
}

func errorPatterns(texts []string) []string {
	var patterns []string
	for _, text := range texts {
		patterns = append(patterns, errorPattern(text))
	}
	return patterns
}

// group returns the pattern that matches any of these actions, as a part of a longer one.
func group(actions []splitter.Action) string {
	if len(actions) == 1 {
		return string(actions[0])
	}
	return "(" + alternatives(actions) + ")"
}

// alternatives returns the pattern that matches any of these patterns.
func alternatives[T ~string](patterns []T) string {
	var joined strings.Builder
	for i, pattern := range patterns {
		if i > 0 {
			joined.WriteString("|")
		}
		joined.WriteString(string(pattern))
	}
	return joined.String()
}
