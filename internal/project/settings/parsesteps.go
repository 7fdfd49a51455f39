package settings

import (
	"slices"
	"strings"
	"unicode"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/splitter"
)

const maxSteps = 100

// steps adds each step to the hints, with its order.
func (r *reader) steps(v value, hints *Hints) {
	r.list(v, func(v value) {
		step := r.step(v)
		if len(hints.Steps) == maxSteps {
			r.fail(v, "the file has more than %d steps", maxSteps)
		}
		if i := slices.IndexFunc(hints.Steps, func(other Step) bool { return other.Name == step.Name }); i >= 0 {
			r.fail(v, "two steps are named %q: the other is on line %d", step.Name, hints.Steps[i].Line)
		}
		hints.Steps = append(hints.Steps, step)
		hints.Order = append(hints.Order, Order{First: step.After, Then: step.Before, Step: step.Name})
		if waitsForItself(hints.Steps) {
			r.fail(v, `the step %q makes a cycle: something in its "before" has to be applied ahead of its "after"`, step.Name)
		}
	})
}

func (r *reader) step(v value) Step {
	s := Step{Line: v.Line}
	kind := func(kind splitter.StepKind) func(value) {
		return func(v value) {
			if s.Kind != "" {
				r.fail(v, "a step has one of run, until and pause, and this has both %s and %s: make it two steps", s.Kind, kind)
			}
			if s.Kind, s.Text = kind, strings.TrimRight(r.text(v), "\n"); strings.ContainsRune(s.Text, 0) {
				r.fail(v, "%s holds a NUL character", kind)
			}
		}
	}
	r.mapping(v, fields{
		"name": func(v value) {
			if s.Name = strings.TrimSpace(r.text(v)); strings.ContainsFunc(s.Name, func(r rune) bool { return !unicode.IsGraphic(r) }) {
				r.fail(v, "%q cannot name a step: a name is text on one line", s.Name)
			}
		},
		"after":  func(v value) { s.After = r.refs(v) },
		"before": func(v value) { s.Before = r.refs(v) },
		"run":    kind(splitter.StepRun), "until": kind(splitter.StepUntil), "pause": kind(splitter.StepPause),
	})
	switch {
	case s.Name == "":
		r.fail(v, `a step needs a "name"`)
	case s.After == nil || s.Before == nil:
		r.fail(v, `the step %q needs both "after" and "before"`, s.Name)
	case s.Kind == "":
		r.fail(v, "the step %q needs one of run, until and pause", s.Name)
	}
	return s
}

// waitsForItself reports whether the last step closes a cycle among the steps.
// Unlike one through the configuration, that shows on a day with no changes too.
func waitsForItself(steps []Step) bool {
	last := len(steps) - 1
	reached := map[int]bool{}
	for queue := []int{last}; len(queue) > 0 && !reached[last]; queue = queue[1:] {
		for i, next := range steps {
			if !reached[i] && overlap(steps[queue[0]].Before, next.After) {
				reached[i], queue = true, append(queue, i)
			}
		}
	}
	return reached[last]
}

func overlap(some, others []Ref) bool {
	return slices.ContainsFunc(some, func(a Ref) bool {
		return slices.ContainsFunc(others, func(b Ref) bool {
			return a.Target.Contains(addrs.Instance(b.Target)) || b.Target.Contains(addrs.Instance(a.Target))
		})
	})
}
