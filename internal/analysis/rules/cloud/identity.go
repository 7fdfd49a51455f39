package cloud

import (
	"slices"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/lists"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// identityOf returns the names, tags and parents by which a resource is known, or by which a lookup asks for one.
func identityOf(instance *eval.Instance) providers.Identity {
	arguments := instance.After(providers.IdentityArguments(instance.Node.Arguments()))
	return providers.IdentityOf(instance.Address.Resource.Type, arguments)
}

// creation is a resource that is still to be created.
type creation struct {
	*eval.Instance
	identity providers.Identity
}

// creations holds the creations of one resource type.
type creations struct {
	all []creation
	// byKey has each creation under each of its names and tag values.
	byKey map[string][]creation
}

// creationIndex finds creations by resource type. It evaluates a type only when it is first asked for.
type creationIndex struct {
	model  *model.Model
	byType map[string]*creations
}

func newCreationIndex(m *model.Model) creationIndex {
	return creationIndex{model: m, byType: map[string]*creations{}}
}

func (index creationIndex) ofType(resourceType string) *creations {
	if index.byType[resourceType] == nil {
		index.byType[resourceType] = findCreations(index.model, resourceType)
	}
	return index.byType[resourceType]
}

func findCreations(m *model.Model, resourceType string) *creations {
	found := &creations{byKey: map[string][]creation{}}
	for _, block := range m.Config().Nodes {
		if !block.IsManaged() || block.Resource.Type != resourceType || len(block.Imports) > 0 {
			continue
		}

		for _, instance := range m.InstancesOf(block) {
			if instance.Action() == splitter.Create && !instance.Exists() {
				found.add(creation{Instance: instance, identity: identityOf(instance)})
			}
		}
	}
	return found
}

func (c *creations) add(created creation) {
	c.all = append(c.all, created)

	keys, _ := created.identity.Keys()
	for _, key := range lists.Distinct(keys) {
		c.byKey[key] = append(c.byKey[key], created)
	}
}

// askedForBy returns the creations that a lookup asks for by name or by tags.
func (c *creations) askedForBy(lookup providers.Identity) []creation {
	return lists.Filter(c.candidatesFor(lookup), func(created creation) bool {
		return lookup.AsksFor(created.identity)
	})
}

// candidatesFor avoids comparing every lookup with every creation. Unless a lookup has patterns or several names,
// whatever it finds has its name, or else each of its tag values.
func (c *creations) candidatesFor(lookup providers.Identity) []creation {
	keys, areExact := lookup.Keys()
	switch {
	case !areExact || len(lookup.Names) > 1:
		return c.all
	case len(keys) == 0:
		return c.byKey[""]
	case len(lookup.Names) == 1:
		return c.byKey[keys[0]]
	default:
		return c.byKey[slices.Min(keys)]
	}
}
