package settings

import (
	"cmp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/splitter"
)

// Hints are what the user knows and tfsplit cannot see.
type Hints struct {
	Supplies []Supply

	// Order also holds the order that each of Steps requires.
	Order []Order

	// Together holds groups of addresses. Each group must be in one stage.
	Together [][]Address

	Installed Installed
	Steps     []Step
}

// Addresses returns every address in the hints, in the order of their lines.
func (h Hints) Addresses() []Address {
	refs := slices.Concat(h.Together...)
	for _, supply := range h.Supplies {
		refs = append(refs, supply.By)
	}
	for _, order := range h.Order {
		refs = append(refs, order.First...)
		refs = append(refs, order.Then...)
	}

	slices.SortStableFunc(refs, func(a, b Address) int { return cmp.Compare(a.Line, b.Line) })

	return refs
}

// Address is an address in the file, with its line.
type Address struct {
	Target addrs.Target
	Line   int
}

// Supply declares that a resource or a module installs some kinds, or creates some namespaces.
type Supply struct {
	By         Address
	Kinds      []KindPattern
	Namespaces []string
}

// KindPattern is written KIND.GROUP. The kind "*" stands for all kinds of the group.
type KindPattern struct {
	Kind, Group string
}

// Matches reports whether the pattern covers a kind.
func (p KindPattern) Matches(group, kind string) bool {
	return p.Group == group && (p.Kind == "*" || strings.EqualFold(p.Kind, kind))
}

// Order declares that all of First must be in an earlier stage than any of Then.
type Order struct {
	First, Then []Address

	// Step is the name of the step between the two stages, if there is one.
	Step string
}

// Installed is what the cluster already has from outside the root module.
type Installed struct {
	Kinds      []KindPattern
	Namespaces []string
}

// Step is something that is done between two stages.
type Step struct {
	Name string
	Kind splitter.StepKind

	// Text is the command, or the message of a pause.
	Text string

	After, Before []Address
	Line          int
}

// SupplyHint returns the YAML that declares a Supply, for the user to paste.
// Each kind is written KIND.GROUP.
func SupplyHint(by string, kinds, namespaces []string) string {
	type entry struct {
		By         string   `yaml:"by"`
		Kinds      []string `yaml:"kinds,omitempty,flow"`
		Namespaces []string `yaml:"namespaces,omitempty,flow"`
	}

	return formatHint("supplies", entry{By: by, Kinds: kinds, Namespaces: namespaces})
}

// OrderHint returns the YAML that declares an Order, for the user to paste.
func OrderHint(first, then []string) string {
	type entry struct {
		First []string `yaml:"first,flow"`
		Then  []string `yaml:"then,flow"`
	}

	return formatHint("order", entry{First: first, Then: then})
}

// StepHint returns the YAML that declares a Step, for the user to paste.
func StepHint(name, after, before string, kind splitter.StepKind, text string) string {
	type entry struct {
		Name   string            `yaml:"name"`
		After  string            `yaml:"after"`
		Before string            `yaml:"before"`
		Text   map[string]string `yaml:",inline"`
	}

	textByKind := map[string]string{string(kind): text}

	return formatHint("steps", entry{Name: name, After: after, Before: before, Text: textByKind})
}

func formatHint[Entry any](key string, entry Entry) string {
	var hint strings.Builder

	encoder := yaml.NewEncoder(&hint)
	encoder.SetIndent(2)

	// Strings always encode, and writing to a strings.Builder cannot fail.
	_ = encoder.Encode(map[string][]Entry{key: {entry}})
	_ = encoder.Close()

	return hint.String()
}
