package terraform

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/lists"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// usersOfEphemeral returns the changes that may store the value of an ephemeral resource. Each instance of the
// resource has its own value, so there is one list for each instance that is read.
func usersOfEphemeral(m *model.Model, ephemeral *config.Node) [][]*eval.Instance {
	if providers.ReadsStoredSecret(ephemeral.Resource.Type) {
		return nil
	}

	blocks := blocksReading(m, ephemeral)
	if len(blocks) == 1 && !blocks[0].isIndirect && readsOnlyOwnKey(blocks[0].node, ephemeral) {
		return nil
	}

	var opened []*eval.Instance
	usersOf := map[*eval.Instance][]*eval.Instance{}
	var usersOfAny []*eval.Instance

	for _, block := range blocks {
		for _, instance := range m.InstancesOf(block.node) {
			if !storesEphemeralValue(instance, block) {
				continue
			}

			read, isKnown := instancesRead(instance, ephemeral)
			if !isKnown {
				usersOfAny = append(usersOfAny, instance)
			}
			for _, source := range read {
				opened = append(opened, source)
				usersOf[source] = append(usersOf[source], instance)
			}
		}
	}

	if len(opened) == 0 {
		return [][]*eval.Instance{usersOfAny}
	}

	var groups [][]*eval.Instance
	for _, source := range lists.Distinct(opened) {
		groups = append(groups, slices.Concat(usersOf[source], usersOfAny))
	}
	return groups
}

// storesEphemeralValue leaves out an instance that every plan replaces, because it gets a new value each time anyway.
func storesEphemeralValue(instance *eval.Instance, block readingBlock) bool {
	// An update runs no provisioner.
	isUpdated := instance.Action() == splitter.Update && block.inArguments
	_, isAlwaysReplaced := instance.ChangesOnEveryPlan()

	return (mayBeCreated(instance) || isUpdated) && !isAlwaysReplaced
}

// instancesRead returns the instances of an ephemeral resource whose values reach a user, if the forecast can tell.
func instancesRead(user *eval.Instance, ephemeral *config.Node) (read []*eval.Instance, isKnown bool) {
	arguments := user.ArgumentSources()
	provisioners := user.ExpressionSources(provisionerExpressions(user.Node))
	if !user.IsConfigured() || len(arguments.Doubts)+len(provisioners.Doubts) > 0 {
		return nil, false
	}

	isOfBlock := func(source *eval.Instance) bool { return source.Node == ephemeral }

	return lists.Distinct(lists.Filter(slices.Concat(arguments.Ephemerals, provisioners.Ephemerals), isOfBlock)), true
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
