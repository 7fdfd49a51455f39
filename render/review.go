package render

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"tfsplit/internal/lists"
	"tfsplit/splitter"
)

// review is what a person is told about one stage plan. The text and Markdown templates both print
// it, in the order of its fields: the headline, the harm, the stages, and then the reasons.
//
// Its texts are not escaped. Nearly all of them can hold the user's own text, such as the key of an
// instance, so a template must pass each through the escaping of its format.
type review struct {
	// Subject names the root module, and Product is "Terraform" or "OpenTofu" with its version.
	Subject string
	Product string
	// Headline says how many stages are needed. It holds none of the user's text.
	Headline  string
	IsDestroy bool
	// IsForecast is set if the stages come from "tfsplit check", which has seen no state.
	IsForecast bool
	// Caveats are sentences that limit the headline, such as that the run is partial.
	Caveats []string

	Harm     harm
	Cautions shortList[note]
	Gaps     shortList[note]

	// IsIdle is set if there is one stage with nothing to do, which is then not shown.
	IsIdle bool
	// Policies are the commands that must accept the plan of each stage.
	Policies []string
	// FirstSteps run before the first stage.
	FirstSteps []stepReview
	StageCount int
	Stages     shortList[stageReview]

	// Reasons counts causes, and not sections, in Omitted.
	Reasons shortList[reasonSection]
	// Remedies are shown only in a verbose review. HidesRemedies is set if another review has some.
	Remedies      []remedy
	HidesRemedies bool

	Notes shortList[note]
	// Legend explains the marks that the review uses.
	Legend []string
	// IsShortened is set if a verbose review would name something that this one only counts.
	IsShortened bool
}

// limits says how long the parts of a review may be.
type limits struct {
	// verbose gives everything a line of its own, and adds the remedies.
	verbose bool
	// changes is the number of lines for the changes of all stages together. It is exceeded rather
	// than leave a top-level module out.
	changes int
	// harm limits the objects that are destroyed, and also the cautions.
	harm int
	// targets limits the lines of targets in each stage.
	targets int
	stages  int
	causes  int
	// notes limits the gaps, and also the warnings that are not about harm.
	notes int
}

const unlimited = math.MaxInt32

var (
	// terminalLimits never cut the harm or the targets, because those are what a reviewer approves.
	terminalLimits = limits{changes: 24, harm: unlimited, targets: unlimited, stages: 100, causes: 8, notes: 12}

	verboseLimits = limits{
		verbose: true,
		changes: unlimited,
		harm:    unlimited,
		targets: unlimited,
		stages:  unlimited,
		causes:  unlimited,
		notes:   unlimited,
	}
)

// reviewBuilder builds the parts of a review, and remembers whether it shortened any.
type reviewBuilder struct {
	plan        *splitter.Plan
	limits      limits
	isShortened bool
}

func newReview(plan *splitter.Plan, limits limits) review {
	b := &reviewBuilder{plan: plan, limits: limits}

	changes := distinctChanges(plan)
	sum := countChanges(changes)

	result := review{
		Subject:    subject(plan.Run),
		Product:    strings.TrimSpace(productName(plan.Run.Engine) + " " + plan.Run.EngineVersion),
		Headline:   headline(plan, sum),
		IsDestroy:  plan.Destroy,
		IsForecast: plan.Basis == splitter.FromConfiguration,
		Caveats:    caveats(plan),
		Harm:       b.harm(sum),
		Cautions:   b.cautions(),
		Gaps:       b.gaps(),
		IsIdle:     sum.isEmpty() && len(plan.Stages) == 1 && len(plan.Steps) == 0,
		Policies:   plan.Run.Policy,
		FirstSteps: b.stepsBetween(0, 0),
		StageCount: len(plan.Stages),
		Stages:     b.stages(),
		Reasons:    b.reasons(),
		Notes:      b.notes(),
		Legend:     legend(plan, changes, sum),
	}

	remedies := remediesOf(plan)
	if limits.verbose {
		result.Remedies = remedies
	} else {
		result.HidesRemedies = len(remedies) > 0
	}
	result.IsShortened = b.isShortened

	return result
}

// distinctChanges returns the changes of all stages. An instance that changes in every plan is in
// several stages, and is returned once.
func distinctChanges(plan *splitter.Plan) []splitter.Change {
	var changes []splitter.Change
	for _, stage := range plan.Stages {
		changes = append(changes, stage.Changes...)
	}

	return collect(lists.GroupBy(changes, keyOfChange), func(repeats []splitter.Change) splitter.Change {
		return repeats[0]
	})
}

// headline says how many stages are needed. It promises that one apply is enough only if nothing in
// the rest of the review casts doubt on that.
func headline(plan *splitter.Plan, sum totals) string {
	stages := len(plan.Stages)
	hasGaps := len(plan.Gaps) > 0

	switch {
	case stages > 1 && hasGaps:
		return fmt.Sprintf("At least %d stages are needed. Some of the configuration could not be analyzed. "+
			"So far: %s.", stages, sum)
	case stages > 1 && plan.Destroy:
		return fmt.Sprintf("Destroying takes %d stages: %s.", stages, sum)
	case stages > 1:
		return fmt.Sprintf("%d stages are needed: %s.", stages, sum)

	case hasGaps:
		return fmt.Sprintf("Cannot tell whether stages are needed. Some of the configuration could not be analyzed. "+
			"So far: %s.", sum)
	case plan.HasOpenQuestions():
		return fmt.Sprintf("No need for stages was found, but one %s may still fail: see the notes at the end. "+
			"So far: %s.", verb(plan), sum)

	case sum.isEmpty() && plan.Destroy:
		return "There is nothing to destroy."
	case sum.isEmpty():
		return "One apply is enough: no resource changes."
	default:
		return fmt.Sprintf("One %s is enough: %s.", verb(plan), sum)
	}
}

func caveats(plan *splitter.Plan) []string {
	var sentences []string

	if len(plan.Run.Targets) > 0 {
		sentences = append(sentences, fmt.Sprintf("This run is partial. It is limited by --target to %s, "+
			"so other changes may be left.", strings.Join(plan.Run.Targets, ", ")))
	}
	if plan.Basis == splitter.FromConfiguration {
		sentences = append(sentences, "This is a forecast for a new, empty environment, from the configuration alone. "+
			"It does not show what would change in an existing one.")
	}
	if plan.Run.SkipRefresh {
		sentences = append(sentences, "The refresh failed, so each stage is planned with -refresh=false.")
	}

	incomplete := slices.IndexFunc(plan.Stages, func(stage splitter.Stage) bool { return stage.Incomplete })
	if incomplete >= 0 {
		sentences = append(sentences, fmt.Sprintf("The targets of stage %d are not known yet. "+
			"A generated file stops there, but tfsplit %s runs every stage.", incomplete+1, verb(plan)))
	}

	return sentences
}

// certainty says where the knowledge of a change comes from.
type certainty string

const (
	planned   certainty = "planned"
	confirmed certainty = "confirmed"
	forecast  certainty = "forecast"
)

func certaintyOf(change splitter.Change) certainty {
	switch {
	case change.Forecast:
		return forecast
	case change.Confirmed:
		return confirmed
	default:
		return planned
	}
}

func countCertainties(changes []splitter.Change) map[certainty]int {
	counts := map[certainty]int{}
	for _, change := range changes {
		counts[certaintyOf(change)]++
	}

	return counts
}

// certaintyMark returns a text such as "planned" or "2 planned, 1 forecast". It is empty for
// "tfsplit check", where a caveat has already said that everything is a forecast.
func (b *reviewBuilder) certaintyMark(changes []splitter.Change) string {
	if b.plan.Basis == splitter.FromConfiguration {
		return ""
	}

	counts := countCertainties(changes)

	var parts []string
	for _, word := range []certainty{planned, confirmed, forecast} {
		if counts[word] == 0 {
			continue
		}
		if counts[word] == len(changes) {
			return string(word)
		}
		parts = append(parts, fmt.Sprintf("%d %s", counts[word], word))
	}

	return strings.Join(parts, ", ")
}

// legend explains the marks that need it. "planned" does not.
func legend(plan *splitter.Plan, changes []splitter.Change, sum totals) []string {
	product := productName(plan.Run.Engine)
	counts := countCertainties(changes)

	var lines []string
	if counts[confirmed] > 0 {
		lines = append(lines, fmt.Sprintf("confirmed: the plan failed before it reached this change, "+
			"but %s showed the change in a preview plan.", product))
	}
	if counts[forecast] > 0 && plan.Basis == splitter.FromPlan {
		lines = append(lines, fmt.Sprintf("forecast: %s cannot plan this change yet, "+
			"so tfsplit predicts it from the configuration.", product))
	}
	if sum.IsEstimate {
		lines = append(lines, fmt.Sprintf("estimated: the keys of %s are not known yet, so [*] counts as one instance.",
			nameSome(addressesWithUnknownKeys(changes), maxNamesInLine)))
	}

	return lines
}

func addressesWithUnknownKeys(changes []splitter.Change) []string {
	addresses := collect(changes, func(change splitter.Change) string { return change.Address })

	return lists.Filter(addresses, hasUnknownKey)
}

// shortList is the start of a list, and the number of items that were left out.
type shortList[T any] struct {
	Shown   []T
	Omitted int
}

// cutList keeps the first limit items. It keeps one more if that is the last, because "and 1 more"
// would take as much space as the item.
func cutList[T any](items []T, limit int) shortList[T] {
	if len(items) <= limit+1 {
		return shortList[T]{Shown: items}
	}

	shown, omitted := lists.Head(items, limit)

	return shortList[T]{Shown: shown, Omitted: omitted}
}

// shorten is cutList for a part of the review, which must say so if anything was left out.
func shorten[T any](b *reviewBuilder, items []T, limit int) shortList[T] {
	list := cutList(items, limit)
	if list.Omitted > 0 {
		b.isShortened = true
	}

	return list
}

// nameSome lists distinct names, as in "a, b and 3 more". It keeps as many as cutList does.
func nameSome(names []string, limit int) string {
	names = lists.Distinct(names)

	return lists.Summarize(names, len(cutList(names, limit).Shown))
}

// nameSome lists distinct names, and marks the review as shortened if it leaves any out.
func (b *reviewBuilder) nameSome(names []string, limit int) string {
	shorten(b, lists.Distinct(names), limit)

	return nameSome(names, limit)
}

// nameStages returns "stage 1", "stages 1 and 2" or "stages 1, 2 and 4".
func nameStages(numbers []int) string {
	words := collect(numbers, strconv.Itoa)
	if len(words) == 1 {
		return "stage " + words[0]
	}

	return "stages " + lists.Join(words, "and")
}

// collect returns one property of each item.
func collect[T, U any](items []T, property func(T) U) []U {
	properties := make([]U, len(items))
	for i, item := range items {
		properties[i] = property(item)
	}

	return properties
}
