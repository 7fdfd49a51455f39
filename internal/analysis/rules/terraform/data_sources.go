package terraform

import (
	"slices"
	"strings"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/kubernetes"
	"tfsplit/internal/lists"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// DataSources delays a data source that names a file that is still to be written, or that looks up a new resource
// of its own type through a reference.
type DataSources struct{}

// Name implements model.Rule.
func (DataSources) Name() string { return "data-sources" }

// Check implements model.Rule.
func (DataSources) Check(m *model.Model) []model.Finding {
	var findings []model.Finding
	for _, instance := range m.Instances() {
		if instance.Node == nil || instance.Address.Resource.Mode != addrs.Data {
			continue
		}

		writers := writersOfNamedFiles(m, instance)
		if !writers.IsEmpty() {
			consumer := model.InstanceConsumer(instance)
			findings = append(findings, model.Barrier{
				Consumer:  consumer,
				Suppliers: m.NotAwaitedBy(instance, writers),
				Kind:      splitter.BarrierRead,
				Cause:     causeReadsUnwrittenFile,
				Explains:  m.ErrorsOf(consumer, planjson.MissingFile, planjson.Unrecognized),
				NeedsFile: true,
			})
			continue
		}

		if !m.Forecast().Reached(instance.Node) || instance.Action() == splitter.Read {
			findings = append(findings, awaitReferencedObjects(m, instance)...)
		}
	}
	return findings
}

// writersOfNamedFiles tries every string among a data source's arguments as a path.
func writersOfNamedFiles(m *model.Model, dataSource *eval.Instance) model.Suppliers {
	if len(m.FileWriters()) == 0 {
		return model.Suppliers{}
	}

	var writers []*eval.Instance
	for _, text := range argumentTexts(dataSource) {
		writers = append(writers, m.FileSuppliers(dataSource.Node, text, nil).Instances...)
	}
	return model.Proven(writers...)
}

// awaitReferencedObjects delays a data source until the new objects that it refers to exist. If its file is
// missing, those are the ones that may write it. Otherwise they are those of its own type.
func awaitReferencedObjects(m *model.Model, dataSource *eval.Instance) []model.Finding {
	block := dataSource.Node
	path := m.FileOf(dataSource)
	lacksFile := path != "" && !m.FileExists(path)

	// A data source that Terraform defers for a resource of its type looks that one up, and not the others that its
	// arguments come from.
	hasSameType := func(other *eval.Instance) bool { return other.Address.Resource.Type == block.Resource.Type }
	mayLookUpReferences := providers.ForResource(block.Resource).FileArgument == "" &&
		!slices.ContainsFunc(dataSource.DeferredBy().Instances(), hasSameType)

	referenced := m.Forecast().NearestPending(block.DirectReferences())
	if lacksFile {
		referenced = m.PossibleFileWriters(path, block.DirectReferences())
	}

	suppliers := lists.Filter(referenced, func(change *eval.Instance) bool {
		isLookedUp := mayLookUpReferences && hasSameType(change) && mayName(dataSource, change)
		return change.Action() == splitter.Create && (lacksFile || isLookedUp)
	})
	return m.ReadBarriers(dataSource, model.Barrier{
		Suppliers: model.Inferred(suppliers...),
		Cause:     model.CauseReadsMissingObject,
		NeedsFile: lacksFile,
	})
}

// mayName reports whether the arguments of a data source may name a resource. A reference alone does not show that:
// one object of settings may carry the id of one subnet and the address range of another. So the arguments must hold
// a text that the resource is configured with, or one that tfsplit could not evaluate.
func mayName(dataSource, resource *eval.Instance) bool {
	if len(dataSource.ArgumentSources().Doubts) > 0 || !resource.IsConfigured() {
		return true
	}

	asked := strings.ToLower(strings.Join(argumentTexts(dataSource), "\n"))
	return slices.ContainsFunc(argumentTexts(resource), func(text string) bool {
		return kubernetes.KnownText(text) != "" && strings.Contains(asked, strings.ToLower(text))
	})
}

func argumentTexts(instance *eval.Instance) []string {
	return eval.StringsIn(instance.After(instance.Node.Arguments()))
}
