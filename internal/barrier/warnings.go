package barrier

import (
	"fmt"

	"tfsplit/internal/forecast"
	"tfsplit/splitter"
)

func (b *builder) warn(kind splitter.WarningKind, at splitter.Location, hint, format string, args ...any) {
	b.warnings = append(b.warnings, splitter.Warning{Kind: kind, At: at, Hint: hint, Message: fmt.Sprintf(format, args...)})
}

// warnUnsure says that the forecast could not tell something, and why.
func (b *builder) warnUnsure(what string, at splitter.Location, doubts []forecast.Doubt) {
	if len(doubts) == 0 {
		return
	}
	why := doubts[0].Why
	if where := location(doubts[0].At); where.File != "" && where != at {
		why += " (" + where.String() + ")"
	}
	b.warn(splitter.WarnUnsure, at, "", "Could not tell %s: %s.", what, why)
}

// listWarnings drops repeats, and keeps a large configuration's doubts from burying the rest.
func (b *builder) listWarnings() []splitter.Warning {
	const maxOfKind = 50
	for _, module := range b.Config.Modules() {
		if module.Missing {
			b.warnings = append([]splitter.Warning{{
				Kind: splitter.WarnUnsure, At: location(module.Call.Range),
				Message: fmt.Sprintf(`Could not tell what %s holds: it is not installed. Run "%s get" first.`, module.Call, b.Engine),
			}}, b.warnings...)
		}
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
