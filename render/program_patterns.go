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

// anyKey stands for any instance key, or none, in an address pattern. The shell
// function patterns() replaces it with an expression that is too long to repeat.
const anyKey = "[*]"

// reviewRules says which changes a file may apply.
type reviewRules struct {
	// Reviewed has a line "STAGE ACTION ADDRESS" for each listed change.
	Reviewed []string
	// HasPatterns is set if one of those addresses is a pattern.
	HasPatterns bool
	// Allowances has an entry for each action in Reviewed.
	Allowances []allowance
	Harmless   harmlessEffects
}

// allowance gives the effects that a listed action covers, with spaces between them.
type allowance struct {
	Action splitter.Action
	// Always is covered in any stage.
	Always string
	// FromItsStage is covered in the stage that lists the action, and in later ones.
	FromItsStage string
	// OnceApplied is covered once an apply of that stage has been started.
	OnceApplied string
}

// harmlessEffects match the effects that do not stop a run, although they are not listed.
type harmlessEffects struct {
	Attended string
	// Targeted and Last are for a stage of a run with nobody to ask.
	Targeted string
	Last     string
}

var allEffects = []splitter.Effect{
	splitter.EffectCreate, splitter.EffectUpdate, splitter.EffectReplace, splitter.EffectDelete,
	splitter.EffectForget, splitter.EffectImport, splitter.EffectMove, splitter.EffectTainted, splitter.EffectDeposed,
}

func newReviewRules(plan *splitter.Plan) reviewRules {
	unattended := plan.Basis.UnattendedMode()
	lastIsTargeted := len(plan.Stages[len(plan.Stages)-1].Targets) > 0
	rules := reviewRules{Harmless: harmlessEffects{
		Attended: harmlessPattern(splitter.Attended, true),
		Targeted: harmlessPattern(unattended, true),
		Last:     harmlessPattern(unattended, lastIsTargeted),
	}}

	var actions []splitter.Action
	for _, entry := range splitter.ReviewEntries(plan.Stages) {
		address := entry.Address.String()
		if entry.HasUnknownKey() {
			address = addressPattern(addrs.Target(entry.Address), false) + "$"
			rules.HasPatterns = true
		}
		rules.Reviewed = append(rules.Reviewed, fmt.Sprintf("%d %s %s", entry.Stage, entry.Action, address))
		actions = append(actions, entry.Action)
	}

	for _, action := range lists.Distinct(actions) {
		rules.Allowances = append(rules.Allowances, newAllowance(action))
	}
	return rules
}

func newAllowance(action splitter.Action) allowance {
	// Any stage after the first tells the three cases apart.
	entry := splitter.ReviewEntry{Stage: 2, Action: action}

	byFirstStage := map[int][]string{}
	for _, effect := range allEffects {
		if first, covers := entry.FirstStage(effect); covers {
			byFirstStage[first] = append(byFirstStage[first], string(effect))
		}
	}

	return allowance{
		Action:       action,
		Always:       strings.Join(byFirstStage[1], " "),
		FromItsStage: strings.Join(byFirstStage[entry.Stage], " "),
		OnceApplied:  strings.Join(byFirstStage[entry.Stage+1], " "),
	}
}

func harmlessPattern(mode splitter.ReviewMode, targeted bool) string {
	harmless := lists.Filter(allEffects, func(effect splitter.Effect) bool {
		return mode.Unlisted(effect, targeted) != splitter.Refuse
	})
	if len(harmless) == 0 {
		return "none"
	}
	return alternatives(harmless)
}

// addressPattern returns the pattern of the instances that an address stands for.
// If loose is set, the address is read as in .tfsplit.yaml, where a key that is
// left out stands for every key.
func addressPattern(target addrs.Target, loose bool) string {
	keyPattern := func(key addrs.Key) string {
		if key.IsUnknown() || loose && key.IsZero() {
			return anyKey
		}
		return regexp.QuoteMeta(key.String())
	}

	pattern := ".*"
	if !target.IsModule() {
		pattern = regexp.QuoteMeta(target.Resource.String()) + keyPattern(target.Key)
	}
	for module := target.Module; !module.IsRoot(); module = module.Parent() {
		pattern = `module\.` + module.Name() + keyPattern(module.Key()) + `\.` + pattern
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
	// DueOn and DueAgainOn match the effects on "before" that make the step due:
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
			DueOn:         alternatives(step.DueEffects(splitter.StepUnrecorded)),
			DueAgainOn:    alternatives(step.DueEffects(splitter.StepSucceeded)),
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

// retryPatterns match the errors after which a stage is planned again. Each
// alternative starts with |, so that the shell can append one list to another.
type retryPatterns struct {
	// Companion matches the errors that say nothing of their own. Every list is appended to it.
	Companion string
	// Plan and Apply are shell code, for use in double quotes.
	Plan  string
	Apply string
	// NeverForType is the resource type whose failed apply is never retried.
	NeverForType string

	// Gone matches the errors after which a destroy is planned without a refresh.
	// So does NoCluster, if the state has no resource of one of the ClusterProviderTypes.
	Gone         string
	NoCluster    string
	ClusterTypes string
}

func newRetryPatterns() retryPatterns {
	patterns := retryPatterns{
		Companion:    inDoubleQuotes(errorPattern(planjson.ErrorTexts(planjson.Companion))[1:]),
		Plan:         conditionalPattern(planjson.OperationPlan),
		Apply:        conditionalPattern(planjson.OperationApply),
		NeverForType: planjson.NeverRetriedType,
		NoCluster:    errorPattern(planjson.ErrorTexts(planjson.ProviderUnconfigured)),
		ClusterTypes: alternatives(providers.ClusterProviderTypes()),
	}

	var gone []string
	for _, cause := range planjson.Gone {
		gone = append(gone, planjson.ErrorTexts(cause)...)
	}
	const inDataSource = `|"snippet":\{"context":"data `
	patterns.Gone = errorPattern(lists.Distinct(gone)) + inDataSource
	return patterns
}

// conditionalPattern returns the shell code for the entries of planjson.Retries
// that concern an operation. An entry with a condition counts only if the shell
// variable of that condition is set.
func conditionalPattern(operation planjson.Operation) string {
	texts := map[planjson.Condition][]string{}
	for _, retry := range planjson.Retries {
		if retry.Failed == operation {
			texts[retry.If] = append(texts[retry.If], retry.Texts()...)
		}
	}

	// The entries for planjson.SupplierApplied differ from stage to stage. See awaitedPattern.
	code := inDoubleQuotes(errorPattern(texts[planjson.Always]))
	if found := texts[planjson.AnythingApplied]; len(found) > 0 {
		code += "${_changed:+" + inDoubleQuotes(errorPattern(found)) + "}"
	}
	if found := texts[planjson.MadeProgress]; len(found) > 0 {
		code += "${_progress:+" + inDoubleQuotes(errorPattern(found)) + "}"
	}
	return code
}

// awaitedPattern matches the errors about a kind or a namespace that one of the reasons supplies.
func awaitedPattern(reasons []splitter.Reason) string {
	var patterns []string
	for _, reason := range reasons {
		awaited := reason.Awaits
		if awaited.Namespace {
			patterns = append(patterns, errorPattern(planjson.ErrorTexts(planjson.MissingNamespace)))
		}
		if awaited.Kind == "" && awaited.Group == "" {
			continue
		}

		for _, text := range planjson.ErrorTexts(planjson.MissingKind) {
			switch {
			case !strings.HasSuffix(text, " kind"):
				// This message does not go on to name the kind.
				patterns = append(patterns, errorPattern([]string{text}))
			case awaited.Kind != "" && awaited.Kind != "*":
				patterns = append(patterns, errorPattern([]string{text + ` "` + awaited.Kind + `"`}))
			default:
				patterns = append(patterns, errorPattern([]string{text})+` .*"`+regexp.QuoteMeta(awaited.Group))
			}
		}
	}

	slices.Sort(patterns)
	return strings.Join(slices.Compact(patterns), "")
}

// errorPattern matches any of these texts in an error, whether that is plain
// text or JSON. It starts with |.
func errorPattern(texts []string) string {
	escapeQuotes := strings.NewReplacer(`"`, `\\?"`, `'`, ".")

	var pattern strings.Builder
	for _, text := range texts {
		pattern.WriteString("|" + escapeQuotes.Replace(regexp.QuoteMeta(text)))
	}
	return pattern.String()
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
