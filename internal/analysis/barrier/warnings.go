package barrier

import (
	"fmt"
	"slices"

	"tfsplit/internal/lists"
	"tfsplit/internal/project/settings"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

func (out *findings) warn(kind splitter.WarningKind, at splitter.Location, hint, format string, args ...any) {
	out.warnings = append(out.warnings, splitter.Warning{Kind: kind, At: at, Hint: hint, Message: fmt.Sprintf(format, args...)})
}

func (out *findings) gap(kind splitter.GapKind, at splitter.Location, format string, args ...any) {
	out.gaps = append(out.gaps, splitter.Gap{Kind: kind, At: at, Message: fmt.Sprintf(format, args...)})
}

// doubt is something that the forecast could not tell, and the cause.
type doubt struct {
	what, why string
	at        splitter.Location
}

func (out *findings) warnUnsure(what string, doubts []eval.Doubt) {
	if len(doubts) > 0 {
		out.doubts = append(out.doubts, doubt{what, doubts[0].Why, location(doubts[0].At)})
	}
}

// warnOfDoubts makes one warning of all that has one cause.
func (out *findings) warnOfDoubts() {
	for doubts := lists.Distinct(out.doubts); len(doubts) > 0; {
		first, before := doubts[0], len(doubts)
		doubts = slices.DeleteFunc(doubts, func(d doubt) bool { return d.why == first.why && d.at == first.at })
		if more := before - len(doubts) - 1; more > 0 {
			first.what += fmt.Sprintf(" (and %d more like it)", more)
		}
		out.warn(splitter.WarnUnsure, first.at, "", "Could not tell %s: %s.", first.what, first.why)
	}
}

// listWarnings drops repeats, and keeps a large configuration's doubts from burying the rest.
func (out *findings) listWarnings() []splitter.Warning {
	const maxOfKind = 50
	out.warnOfDoubts()
	var warnings []splitter.Warning
	count := map[splitter.WarningKind]int{}
	for _, warning := range lists.Distinct(out.warnings) {
		if count[warning.Kind]++; count[warning.Kind] <= maxOfKind {
			warnings = append(warnings, warning)
		}
	}
	for _, kind := range []splitter.WarningKind{splitter.WarnGuess, splitter.WarnUnsure, splitter.WarnInput} {
		if more := count[kind] - maxOfKind; more > 0 {
			warnings = append(warnings, splitter.Warning{Kind: kind, Message: fmt.Sprintf("%d more warnings of this kind are left out.", more)})
		}
	}
	return warnings
}

// warnGuess prints the hint that would settle a guess.
func (out *findings) warnGuess(m *member, s found, need string, kinds, namespaces []string) {
	if s.evidence == splitter.Guessed || s.evidence == splitter.Inferred && slices.Equal(s.suppliers, m.provider.configuredBy) {
		out.warn(splitter.WarnGuess, splitter.Location{}, settings.SupplyHint(hintAddress(s.suppliers[0]), kinds, namespaces),
			"Nothing that can be read supplies %s, so its supplier is a guess. Name the one that does in %s.", need, settings.FileName)
	}
}

// hintAddress names an instance in a form that stays valid once its keys are known.
func hintAddress(instance *eval.Instance) string {
	if !instance.Address.Module.IsKnown() {
		return instance.Address.Block().String()
	}
	return instance.Address.Target().String()
}

// noSupplierHint is the end of a message on a need that nothing supplies.
func noSupplierHint(kinds, namespaces []string) string {
	return "If something in this configuration does, add this to " + settings.FileName + ":\n\n" + settings.SupplyHint("ADDRESS", kinds, namespaces)
}
