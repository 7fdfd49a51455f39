package barrier

import (
	"fmt"

	"tfsplit/internal/forecast"
	"tfsplit/splitter"
)

func (b *builder) warn(kind splitter.WarningKind, at splitter.Location, hint, format string, args ...any) {
	b.warnings = append(b.warnings, splitter.Warning{Kind: kind, At: at, Hint: hint, Message: fmt.Sprintf(format, args...)})
}

// doubt is one cause of "could not tell", with all that it leaves open.
type doubt struct {
	why   string
	at    splitter.Location
	whats []string
}

// warnUnsure says that the forecast could not tell something. All that has one cause makes one warning.
func (b *builder) warnUnsure(what string, doubts []forecast.Doubt) {
	if len(doubts) == 0 {
		return
	}
	why, at := doubts[0].Why, location(doubts[0].At)
	for _, d := range b.doubts {
		if d.why == why && (d.at == at || why == notInstalled) {
			d.whats = append(d.whats, what)
			return
		}
	}
	b.doubts = append(b.doubts, &doubt{why, at, []string{what}})
}

const notInstalled = `the module is not installed ("terraform get" installs it)`

func (d *doubt) warning() splitter.Warning {
	whats := distinct(d.whats)
	what := whats[0]
	if len(whats) > 1 {
		what += fmt.Sprintf(" (and %d more like it)", len(whats)-1)
	}
	return splitter.Warning{Kind: splitter.WarnUnsure, At: d.at, Message: fmt.Sprintf("Could not tell %s: %s.", what, d.why)}
}

// listWarnings drops repeats, and keeps a large configuration's doubts from burying the rest.
func (b *builder) listWarnings() []splitter.Warning {
	const maxOfKind = 50
	for _, d := range b.doubts {
		b.warnings = append(b.warnings, d.warning())
	}
	var warnings []splitter.Warning
	count := map[splitter.WarningKind]int{}
	for _, warning := range distinct(b.warnings) {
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
