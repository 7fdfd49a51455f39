package terraform

import (
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// usersOfEphemeral returns the changes that may store the value of an ephemeral resource. Each instance of the
// resource has its own value, so there is one list for each key that is read.
func usersOfEphemeral(m *model.Model, ephemeral *config.Node) [][]*eval.Instance {
	if providers.ReadsStoredSecret(ephemeral.Resource.Type) {
		return nil
	}

	blocks := blocksReading(ephemeral)
	if len(blocks) == 1 && !blocks[0].isIndirect && readsOnlyOwnKey(blocks[0].node, ephemeral) {
		return nil
	}

	var keys []string
	usersByKey := map[string][]*eval.Instance{}
	var usersOfAnyKey []*eval.Instance

	for _, block := range blocks {
		keysReadBy := keysRead(block, ephemeral)

		for _, instance := range m.InstancesOf(block.node) {
			if !storesEphemeralValue(instance, block) {
				continue
			}

			read := keysReadBy(instance)
			if len(read) == 0 {
				usersOfAnyKey = append(usersOfAnyKey, instance)
			}
			for _, index := range read {
				key := keyAsText(index)
				if usersByKey[key] == nil {
					keys = append(keys, key)
				}
				usersByKey[key] = append(usersByKey[key], instance)
			}
		}
	}

	if len(keys) == 0 {
		return [][]*eval.Instance{usersOfAnyKey}
	}

	var groups [][]*eval.Instance
	for _, key := range keys {
		groups = append(groups, slices.Concat(slices.Compact(usersByKey[key]), usersOfAnyKey))
	}
	return groups
}

// keyAsText gives 0 and "0" the same text, because Terraform converts an index to the type of the keys.
func keyAsText(key addrs.Key) string {
	if number, isNumber := key.Int(); isNumber {
		return strconv.Itoa(number)
	}

	text, _ := key.Text()
	return text
}

// storesEphemeralValue leaves out an instance that every plan replaces, because it gets a new value each time anyway.
func storesEphemeralValue(instance *eval.Instance, block readingBlock) bool {
	// An update runs no provisioner.
	isUpdated := instance.Action() == splitter.Update && block.inArguments
	_, isAlwaysReplaced := instance.ChangesOnEveryPlan()

	return (mayBeCreated(instance) || isUpdated) && !isAlwaysReplaced
}

// keysRead returns a function that tells which keys of a resource an instance of a block reads. That function returns
// nil if the instance may read any.
func keysRead(block readingBlock, resource *config.Node) func(*eval.Instance) []addrs.Key {
	readsOwnKey := readsOnlyOwnKey(block.node, resource)

	return func(instance *eval.Instance) []addrs.Key {
		switch {
		case block.isIndirect || instance.Address.Key.IsUnknown():
			return nil
		case readsOwnKey:
			return []addrs.Key{instance.Address.Key}
		default:
			return block.node.ReferencedKeys[resource]
		}
	}
}

// readsOnlyOwnKey reports whether each reference of a block to a resource has the index each.key or count.index.
func readsOnlyOwnKey(block, resource *config.Node) bool {
	isReference := func(syntax hclsyntax.Node) bool {
		traversal, isTraversal := syntax.(*hclsyntax.ScopeTraversalExpr)
		return isTraversal && slices.Contains(block.Module.References(traversal), resource)
	}

	references, withOwnKey := 0, 0
	_ = hclsyntax.VisitAll(block.Body, func(syntax hclsyntax.Node) hcl.Diagnostics {
		if isReference(syntax) {
			references++
		}
		if index, isIndex := syntax.(*hclsyntax.IndexExpr); isIndex && isReference(index.Collection) {
			if isOwnKeyOfEphemeral(index) {
				withOwnKey++
			}
		}
		return nil
	})

	return references > 0 && withOwnKey == references
}

// isOwnKeyOfEphemeral reports whether an index has the form ephemeral.TYPE.NAME[each.key], or the same with
// count.index. A longer collection would be an attribute of one instance.
func isOwnKeyOfEphemeral(index *hclsyntax.IndexExpr) bool {
	const stepsToResource = 3

	collection, _ := hcl.AbsTraversalForExpr(index.Collection)
	key, _ := hcl.AbsTraversalForExpr(index.Key)
	if len(collection) != stepsToResource || len(key) != 2 {
		return false
	}

	attribute, _ := key[1].(hcl.TraverseAttr)
	name := key.RootName() + "." + attribute.Name

	return name == "each.key" || name == "count.index"
}
