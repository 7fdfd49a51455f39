package cloud

import (
	"slices"
	"strings"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/lists"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/eval"
)

// Lookups creates an object before a data source, an ephemeral resource or an import looks it up, even if only a
// name connects the two. Objects on a Kubernetes cluster have a rule of their own.
//
// It has no counterpart for destroy, because a destroy reads nothing that is gone.
type Lookups struct{}

// Name implements model.Rule.
func (Lookups) Name() string { return "lookups" }

// Check implements model.Rule.
func (Lookups) Check(m *model.Model) []model.Finding {
	index := newCreationIndex(m)

	var findings []model.Finding
	for _, lookup := range m.Lookups() {
		if m.ClusterResource(lookup.Instance) != nil {
			continue
		}

		suppliers := model.FirstFound(
			func() model.Suppliers { return createdWithSameName(index, lookup) },
			func() model.Suppliers { return createdInSameParent(m, index, lookup) },
			func() model.Suppliers { return m.ImportSuppliers(lookup) },
		)
		findings = append(findings, m.LookupBarriers(lookup, suppliers)...)
	}
	return findings
}

// createdWithSameName finds the new resources of a lookup's type that have the name or the tags that it asks for.
//
// A part is often looked up by the name of its whole. For example, a lookup of an aws_secretsmanager_secret_version
// names the aws_secretsmanager_secret. So shorter type names are tried too, and then the parts that refer to the
// whole are suppliers as well.
func createdWithSameName(index creationIndex, lookup model.Lookup) model.Suppliers {
	if lookup.FoundNothing {
		return model.Suppliers{}
	}

	wanted := identityOf(lookup.Instance)
	lookupType := lookup.Address.Resource.Type

	var suppliers []*eval.Instance
	for resourceType := lookupType; len(suppliers) == 0 && strings.Contains(resourceType, "_"); {
		for _, created := range index.ofType(resourceType).askedForBy(wanted) {
			if !index.model.HaveSameAccount(created.Node.Provider, lookup.Node.Provider) {
				continue
			}
			if resourceType == lookupType {
				suppliers = append(suppliers, created.Instance)
				continue
			}

			// Creating the whole does not help if its parts must come from outside Terraform.
			if providers.ForResource(created.Address.Resource).Lacks == nil {
				suppliers = append(suppliers, created.Instance)
			}
			suppliers = append(suppliers, partsOf(created, index.ofType(lookupType))...)
		}

		resourceType = resourceType[:strings.LastIndex(resourceType, "_")]
	}
	return model.Inferred(suppliers...)
}

func partsOf(whole creation, candidates *creations) []*eval.Instance {
	var parts []*eval.Instance
	for _, part := range candidates.all {
		if slices.Contains(part.Node.DirectReferences(), whole.Node) {
			parts = append(parts, part.Instance)
		}
	}
	return parts
}

// createdInSameParent finds the new resources of the type that a data source looks for, within the same new parent.
// For example, data.aws_subnets with a filter on a new VPC waits for the aws_subnet resources in that VPC.
func createdInSameParent(m *model.Model, index creationIndex, lookup model.Lookup) model.Suppliers {
	if lookup.Node.IsManaged() {
		return model.Suppliers{}
	}
	foundType := typeFoundBy(index, lookup)
	if foundType == "" {
		return model.Suppliers{}
	}

	parentsOf := func(instance *eval.Instance) []*eval.Instance {
		sources := slices.Concat(instance.ArgumentSources().Instances(), m.NearestNew(instance.Node.DirectReferences()))
		return lists.Filter(sources, func(source *eval.Instance) bool {
			return source.Address.Resource.Type != foundType && source.Node != nil &&
				m.HaveSameAccount(source.Node.Provider, lookup.Node.Provider)
		})
	}

	wanted := identityOf(lookup.Instance)
	parents := parentsOf(lookup.Instance)
	isLookupParent := func(parent *eval.Instance) bool { return slices.Contains(parents, parent) }
	returnsList := foundType != lookup.Address.Resource.Type
	mayFindAny := returnsList || len(wanted.Names) == 0 && lookup.Node.Attribute("id") == nil

	candidates := index.ofType(foundType).all
	if len(parents) == 0 && !lookup.FoundNothing || !returnsList && len(wanted.Names) > 0 {
		candidates = index.ofType(foundType).askedForBy(wanted)
	}

	var exact, possible []*eval.Instance
	for _, created := range candidates {
		hasSameParent := lookup.FoundNothing && wanted.SharesScope(created.identity) ||
			len(parents) > 0 && slices.ContainsFunc(parentsOf(created.Instance), isLookupParent)

		switch {
		case !m.HaveSameAccount(created.Node.Provider, lookup.Node.Provider) || wanted.Excludes(created.identity):
			continue
		case wanted.AsksFor(created.identity) && (hasSameParent || returnsList && len(parents) == 0):
			exact = append(exact, created.Instance)
		case hasSameParent && mayFindAny:
			possible = append(possible, created.Instance)
		}
	}

	if len(exact) > 0 {
		return model.Inferred(exact...)
	}
	return model.Inferred(possible...)
}

// typeFoundBy returns the resource type that a data source looks for, such as aws_subnet for aws_subnets. It returns
// "" if nothing of that type is to be created.
func typeFoundBy(index creationIndex, lookup model.Lookup) string {
	lookupType := lookup.Address.Resource.Type
	for _, resourceType := range append(providers.ListedResourceTypes(lookupType), lookupType) {
		if len(index.ofType(resourceType).all) > 0 {
			return resourceType
		}
	}
	return ""
}
