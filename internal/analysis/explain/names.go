package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// manyNames is the most that a sentence lists.
const manyNames = 4

// waitsFor names what a depends_on names, or else the suppliers' blocks, or their modules where those are many.
func waitsFor(findings []finding) []string {
	if named := collect(findings, func(f finding) []string { return f.deferral.On }); len(named) > 0 {
		return named
	}
	blocks := collect(findings, func(f finding) []string { return []string{f.supplier.Address.Block().String()} })
	if len(blocks) <= manyNames {
		return blocks
	}
	return collect(findings, func(f finding) []string {
		block := f.supplier.Address.Block()
		return []string{cmp.Or(block.Module.Ancestor(1).String(), block.String())}
	})
}

// collect returns the names of all findings, sorted, each once.
func collect(findings []finding, names func(finding) []string) []string {
	var all []string
	for _, f := range findings {
		all = append(all, names(f)...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func namesOf(f finding) []string { return f.names }

// list joins names as a sentence does, and counts those past the first few.
func list(names []string) string {
	if more := len(names) - manyNames; more > 1 {
		names = append(names[:manyNames:manyNames], fmt.Sprint(more, " more"))
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}

// agreeing picks the form that agrees with so many names.
func agreeing(names []string, one, several string) string {
	if len(names) == 1 {
		return one
	}
	return several
}
