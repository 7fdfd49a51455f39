package settings

import (
	"slices"
	"strings"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/splitter"
)

// FileName is the file that tfsplit looks for in the root module.
const FileName = ".tfsplit.yaml"

// Hints are what the user knows and tfsplit cannot see.
type Hints struct {
	Supplies []Supply
	// Order also holds the order that each of Steps asks for.
	Order []Order
	// Together holds groups, each of which is applied in one stage.
	Together  [][]Ref
	Installed Installed
	Steps     []Step
}

// Refs returns every address in the hints.
func (h Hints) Refs() []Ref {
	refs := slices.Concat(h.Together...)
	for _, supply := range h.Supplies {
		refs = append(refs, supply.By)
	}
	for _, order := range h.Order {
		refs = append(append(refs, order.First...), order.Then...)
	}
	slices.SortStableFunc(refs, func(a, b Ref) int { return a.Line - b.Line })
	return refs
}

// Ref is an address in the file, with its line.
type Ref struct {
	Target addrs.Target
	Line   int
}

// Supply declares what installs some kinds or creates some namespaces.
type Supply struct {
	By         Ref
	Kinds      []KindPattern
	Namespaces []string
}

// KindPattern is written KIND.GROUP. The kind may be "*".
type KindPattern struct {
	Kind, Group string
}

// Matches reports whether the pattern covers this kind.
func (p KindPattern) Matches(group, kind string) bool {
	return p.Group == group && (p.Kind == "*" || strings.EqualFold(p.Kind, kind))
}

// Order declares that all of First is applied in an earlier stage than any of Then.
type Order struct {
	First, Then []Ref
	// Step is the name of the step in the gap, if there is one.
	Step string
}

// Installed is what the cluster has already, from outside the root module.
type Installed struct {
	Kinds      []KindPattern
	Namespaces []string
}

// Step is something that is done between two stages.
type Step struct {
	Name string
	Kind splitter.StepKind
	// Text is the command, or what a pause says.
	Text          string
	After, Before []Ref
	Line          int
}
