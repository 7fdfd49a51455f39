package settings

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/splitter"
)

const maxSteps = 100

func (f fileYAML) convertHints() (Hints, error) {
	hints := Hints{Together: f.Together, Installed: f.Installed.fields.convert()}

	for _, entry := range f.Supplies {
		supply, err := entry.fields.convert(entry.line)
		if err != nil {
			return Hints{}, err
		}
		hints.Supplies = append(hints.Supplies, supply)
	}

	for _, entry := range f.Order {
		order, err := entry.fields.convert(entry.line)
		if err != nil {
			return Hints{}, err
		}
		hints.Order = append(hints.Order, order)
	}

	for _, entry := range f.Steps {
		step, err := entry.fields.convert(entry.line)
		if err != nil {
			return Hints{}, err
		}
		if err := checkNewStep(step, hints.Steps); err != nil {
			return Hints{}, err
		}

		hints.Steps = append(hints.Steps, step)
		hints.Order = append(hints.Order, Order{First: step.After, Then: step.Before, Step: step.Name})
	}

	return hints, nil
}

// UnmarshalYAML reads an address, and records its line.
func (r *Address) UnmarshalYAML(node *yaml.Node) error {
	address, err := scalarText(node)
	if err != nil {
		return err
	}

	target, err := addrs.ParseTarget(strings.TrimSpace(address))
	if err != nil {
		return errorAtLine(node.Line, "%v", err)
	}
	*r = Address{Target: target, Line: node.Line}

	return nil
}

var kindAndGroup = regexp.MustCompile(`^(\*|[A-Za-z][A-Za-z0-9-]*)\.[a-z0-9-]+(\.[a-z0-9-]+)*$`)

// UnmarshalYAML reads KIND.GROUP.
func (p *KindPattern) UnmarshalYAML(node *yaml.Node) error {
	pattern, err := scalarText(node)
	if err != nil {
		return err
	}
	kind, group, _ := strings.Cut(pattern, ".")

	// A group alone, such as cert-manager.io, must not be read as a kind in the group "io".
	isGroupAlone := kind != "*" && kind == strings.ToLower(kind) && !strings.Contains(group, ".")
	if isGroupAlone || !kindAndGroup.MatchString(pattern) {
		return errorAtLine(node.Line, `%q is not a kind: write KIND.GROUP with no version, `+
			`such as Certificate.cert-manager.io, or "*.cert-manager.io" for a whole group`, pattern)
	}
	*p = KindPattern{Kind: kind, Group: group}

	return nil
}

type namespace string

var namespaceName = regexp.MustCompile(`^[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?$`)

func (n *namespace) UnmarshalYAML(node *yaml.Node) error {
	name, err := scalarText(node)
	if err != nil {
		return err
	}

	if !namespaceName.MatchString(name) {
		return errorAtLine(node.Line,
			`%q is not a namespace: a name has up to 63 lower-case letters, digits and "-"`, name)
	}
	*n = namespace(name)

	return nil
}

type supplyYAML struct {
	By         *Address          `yaml:"by"`
	Kinds      list[KindPattern] `yaml:"kinds"`
	Namespaces list[namespace]   `yaml:"namespaces"`
}

func (s supplyYAML) convert(line int) (Supply, error) {
	if s.By == nil {
		return Supply{}, errorAtLine(line,
			`an entry of supplies needs "by": the address of what installs the kinds or creates the namespaces`)
	}
	if len(s.Kinds) == 0 && len(s.Namespaces) == 0 {
		return Supply{}, errorAtLine(line, `an entry of supplies needs "kinds" or "namespaces"`)
	}

	return Supply{By: *s.By, Kinds: s.Kinds, Namespaces: convertStrings[string](s.Namespaces)}, nil
}

type installedYAML struct {
	Kinds      list[KindPattern] `yaml:"kinds"`
	Namespaces list[namespace]   `yaml:"namespaces"`
}

func (i installedYAML) convert() Installed {
	return Installed{Kinds: i.Kinds, Namespaces: convertStrings[string](i.Namespaces)}
}

type orderYAML struct {
	First list[Address] `yaml:"first"`
	Then  list[Address] `yaml:"then"`
}

func (o orderYAML) convert(line int) (Order, error) {
	if len(o.First) == 0 || len(o.Then) == 0 {
		return Order{}, errorAtLine(line, `an entry of order needs both "first" and "then"`)
	}

	return Order{First: o.First, Then: o.Then}, nil
}

// togetherYAML is a list of groups. A plain list of addresses is a single group.
type togetherYAML [][]Address

func (t *togetherYAML) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.SequenceNode && len(node.Content) == 0 {
		return nil
	}

	groups := []*yaml.Node{node}
	isList := func(entry *yaml.Node) bool { return resolveAlias(entry).Kind == yaml.SequenceNode }
	if node.Kind == yaml.SequenceNode && slices.ContainsFunc(node.Content, isList) {
		groups = node.Content
	}

	for _, group := range groups {
		var refs list[Address]
		if err := group.Decode(&refs); err != nil {
			return err
		}

		// One module, or one block with several instances, is a group by itself. One instance is not.
		if len(refs) == 0 || (len(refs) == 1 && !refs[0].Target.Key.IsZero()) {
			return errorAtLine(group.Line, "an entry of together needs the addresses that share a stage, "+
				"as in [helm_release.app, aws_iam_role.app]")
		}
		*t = append(*t, refs)
	}

	return nil
}

type stepYAML struct {
	Name   stepName      `yaml:"name"`
	After  list[Address] `yaml:"after"`
	Before list[Address] `yaml:"before"`
	Run    stepText      `yaml:"run"`
	Until  stepText      `yaml:"until"`
	Pause  stepText      `yaml:"pause"`
}

func (s stepYAML) convert(line int) (Step, error) {
	step := Step{Name: string(s.Name), After: s.After, Before: s.Before, Line: line}

	texts := map[splitter.StepKind]stepText{
		splitter.StepRun:   s.Run,
		splitter.StepUntil: s.Until,
		splitter.StepPause: s.Pause,
	}
	for _, kind := range []splitter.StepKind{splitter.StepRun, splitter.StepUntil, splitter.StepPause} {
		if texts[kind] == "" {
			continue
		}
		if step.Kind != "" {
			return Step{}, errorAtLine(line,
				"a step has one of run, until and pause, and this has both %s and %s: make it two steps",
				step.Kind, kind)
		}

		step.Kind = kind
		step.Text = string(texts[kind])
	}

	switch {
	case step.Name == "":
		return Step{}, errorAtLine(line, `a step needs a "name"`)
	case len(step.After) == 0 || len(step.Before) == 0:
		return Step{}, errorAtLine(line, `the step %q needs both "after" and "before"`, step.Name)
	case step.Kind == "":
		return Step{}, errorAtLine(line, "the step %q needs one of run, until and pause", step.Name)
	default:
		return step, nil
	}
}

type stepName string

func (s *stepName) UnmarshalYAML(node *yaml.Node) error {
	name, err := scalarText(node)
	if err != nil {
		return err
	}

	name = strings.TrimSpace(name)
	if strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return errorAtLine(node.Line, "%q cannot name a step: a name is text on one line", name)
	}
	*s = stepName(name)

	return nil
}

// stepText is a command, or the message of a pause.
type stepText string

func (s *stepText) UnmarshalYAML(node *yaml.Node) error {
	value, err := scalarText(node)
	if err != nil {
		return err
	}

	if strings.ContainsRune(value, 0) {
		return invalidValue(node, "holds a NUL character")
	}
	*s = stepText(strings.TrimRight(value, "\n"))

	return nil
}

// checkNewStep checks a step against the steps before it in the file.
func checkNewStep(step Step, earlier []Step) error {
	if len(earlier) >= maxSteps {
		return errorAtLine(step.Line, "the file has more than %d steps: combine some of them", maxSteps)
	}

	for _, other := range earlier {
		if other.Name == step.Name {
			return errorAtLine(step.Line, "two steps are named %q: the other is on line %d", step.Name, other.Line)
		}
	}

	if closesCycle(step, earlier) {
		return errorAtLine(step.Line,
			`the step %q makes a cycle: something in its "before" has to be applied ahead of its "after"`, step.Name)
	}

	return nil
}

// closesCycle reports whether a step would have to wait for itself. Step B waits
// for step A if B comes after something that A comes before.
//
// A cycle that goes through the configuration shows only when its resources
// change. One among the steps alone can be reported on any day.
func closesCycle(step Step, earlier []Step) bool {
	reached := map[string]bool{}
	pending := []Step{step}

	for len(pending) > 0 {
		current := pending[0]
		pending = pending[1:]

		if refsOverlap(current.Before, step.After) {
			return true
		}

		for _, next := range earlier {
			if !reached[next.Name] && refsOverlap(current.Before, next.After) {
				reached[next.Name] = true
				pending = append(pending, next)
			}
		}
	}

	return false
}

func refsOverlap(some, others []Address) bool {
	for _, a := range some {
		for _, b := range others {
			if a.Target.Contains(addrs.Instance(b.Target)) || b.Target.Contains(addrs.Instance(a.Target)) {
				return true
			}
		}
	}

	return false
}
