package settings

import (
	"strings"

	"tfsplit/internal/addrs"
)

// FileName is the file that tfsplit looks for in the root module.
const FileName = ".tfsplit.yaml"

// Hints are what the user knows and tfsplit cannot see.
type Hints struct {
	Supplies []Supply
	Order    []Order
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
}
