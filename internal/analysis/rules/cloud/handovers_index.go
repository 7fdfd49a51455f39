package cloud

import (
	"fmt"
	"slices"
	"strings"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/kubernetes"
	"tfsplit/internal/lists"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
)

// deletionIndex finds the deleted objects that the instances of one block would create again. It avoids comparing
// each instance with each delete.
type deletionIndex struct {
	block   *config.Node
	deleted []*eval.Instance

	// byUnknown holds the tables for each list of arguments that cannot be compared.
	byUnknown map[string][]identityTable
}

// identityTable holds the deleted objects that the same arguments identify, by the values of those arguments.
type identityTable struct {
	arguments []string
	byValues  map[string][]*eval.Instance
}

func (index *deletionIndex) sameObjectAs(creator *eval.Instance) []*eval.Instance {
	unknown := argumentsThatMayBeUnchanged(creator)

	key := strings.Join(unknown, " ")
	if _, isBuilt := index.byUnknown[key]; !isBuilt {
		index.byUnknown[key] = index.buildTables(unknown)
	}

	var deleters []*eval.Instance
	for _, table := range index.byUnknown[key] {
		deleters = append(deleters, table.byValues[fingerprint(creator.After(table.arguments), table.arguments)]...)
	}
	return deleters
}

func (index *deletionIndex) buildTables(unknown []string) []identityTable {
	var tables []identityTable
	for _, deleter := range index.deleted {
		stored := deleter.Before()
		identifying := providers.IdentifyingArguments(index.block.Resource.Type, stored, index.block.Arguments())

		isKnown := func(argument string) bool { return !slices.Contains(unknown, argument) }
		arguments := lists.Filter(identifying, isKnown)

		// A region alone identifies nothing.
		isSpecific := func(argument string) bool { return !slices.Contains(providers.ScopeArguments(), argument) }
		isOnlyScopeKnown := len(arguments) < len(identifying) && !slices.ContainsFunc(arguments, isSpecific)
		if len(arguments) == 0 || isOnlyScopeKnown {
			continue
		}

		at := slices.IndexFunc(tables, func(table identityTable) bool {
			return slices.Equal(table.arguments, arguments)
		})
		if at < 0 {
			at = len(tables)
			tables = append(tables, identityTable{arguments: arguments, byValues: map[string][]*eval.Instance{}})
		}

		key := fingerprint(stored, arguments)
		tables[at].byValues[key] = append(tables[at].byValues[key], deleter)
	}
	return tables
}

// argumentsThatMayBeUnchanged returns the arguments of a new resource that are not known yet, but may well turn out to
// be what they were. That is so for the result of a deferred data source, and for a region that the provider fills
// in. It is not so for an attribute of a new object.
func argumentsThatMayBeUnchanged(creator *eval.Instance) []string {
	configured := creator.Node.Arguments()
	names := lists.Distinct(slices.Concat(configured, providers.ScopeArguments()))
	values := creator.After(names)

	return lists.Filter(names, func(argument string) bool {
		if !slices.Contains(configured, argument) {
			mayBeFilledIn := creator.Change == nil || planjson.Marked(creator.Change.AfterUnknown[argument])
			return values[argument] == nil && mayBeFilledIn
		}
		if !kubernetes.HoldsUnknown(values[argument]) {
			return false
		}

		return !slices.ContainsFunc(creator.ArgumentSources(argument).Origins, func(origin eval.Origin) bool {
			return origin.Via == nil && model.IsNew(origin.Instance)
		})
	})
}

// fingerprint writes some arguments so that a stored value and a configured one compare equal. It leaves out nested
// blocks, because their stored form also has the provider's defaults.
func fingerprint(values kubernetes.Attributes, arguments []string) string {
	var text strings.Builder
	for _, argument := range arguments {
		items, isList := values[argument].([]any)
		if !isList {
			items = []any{values[argument]}
		}

		var parts []string
		for _, item := range items {
			if _, isBlock := item.(map[string]any); !isBlock && item != nil && item != "" {
				parts = append(parts, fmt.Sprint(item))
			}
		}

		// The list may be a set.
		slices.Sort(parts)
		fmt.Fprintf(&text, "%q", parts)
	}
	return text.String()
}
