package terraform

import (
	"slices"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/lists"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
)

// UnsetVariables reports a variable with no value that keeps other rules from comparing two names. For example,
// nothing shows that file("${var.site}.pem") reads what a local_file writes to "${var.site}.pem".
//
// It is only for "tfsplit check", because a plan needs a value for every variable.
type UnsetVariables struct{}

// Name implements model.Rule.
func (UnsetVariables) Name() string { return "unset-variables" }

// Check implements model.Rule.
func (UnsetVariables) Check(m *model.Model) []model.Finding {
	if m.Plan() != nil {
		return nil
	}

	var findings []model.Finding
	for _, variable := range lists.Distinct(slices.Concat(variablesInPaths(m), variablesInLookups(m))) {
		findings = append(findings, model.UnsetVariableGap(variable))
	}
	return findings
}

// namingBlock is a node that names a file or an object, with the variables that are missing from that name.
type namingBlock struct {
	node  *config.Node
	unset []*config.Node
	// dataSource is set if Terraform may defer the read by itself.
	dataSource *eval.Instance
}

func unsetVariablesIn(doubts []eval.Doubt) []*config.Node {
	var variables []*config.Node
	for _, doubt := range doubts {
		if doubt.Kind == eval.NoValue {
			variables = append(variables, doubt.Variable)
		}
	}
	return variables
}

// decisiveVariables returns the variables that decide whether a reader needs what a creator makes. Those are the
// ones that both names share or, if the reader depends on the creator, those in either name.
func decisiveVariables(
	m *model.Model, reader namingBlock, creator *eval.Instance, unset []*config.Node,
) []*config.Node {
	if len(reader.unset)+len(unset) == 0 || creator.Node == reader.node || m.DependsOn(creator.Node, reader.node) {
		return nil
	}
	if reader.dataSource != nil && m.NotAwaitedBy(reader.dataSource, model.Proven(creator)).IsEmpty() {
		return nil
	}

	if m.DependsOn(reader.node, creator.Node) {
		return slices.Concat(reader.unset, unset)
	}
	return lists.Filter(unset, func(variable *config.Node) bool { return slices.Contains(reader.unset, variable) })
}

func variablesInPaths(m *model.Model) []*config.Node {
	writers := lists.Filter(m.Instances(), func(instance *eval.Instance) bool {
		return instance.IsPending() && providers.ForResource(instance.Address.Resource).FileArgument != ""
	})
	if len(writers) == 0 && len(m.Provisioners()) == 0 {
		return nil
	}

	var variables []*config.Node
	for _, reader := range unresolvedFileReaders(m) {
		for _, writer := range writers {
			variables = append(variables, decisiveVariables(m, reader, writer, unsetInPathOf(writer))...)
		}
		for _, provisioner := range m.ProvisionersBefore(reader.node) {
			variables = append(variables, decisiveVariables(m, reader, provisioner, nil)...)
		}
	}
	return variables
}

func unsetInPathOf(instance *eval.Instance) []*config.Node {
	argument := providers.ForResource(instance.Address.Resource).FileArgument
	return unsetVariablesIn(instance.ArgumentSources(argument).Doubts)
}

// unresolvedFileReaders returns what reads a file during the plan that is missing, or whose path is not known.
func unresolvedFileReaders(m *model.Model) []namingBlock {
	var readers []namingBlock
	for _, read := range m.Forecast().FileReads(false) {
		if read.Missing || len(read.PathDoubts) > 0 {
			readers = append(readers, namingBlock{node: read.Node, unset: unsetVariablesIn(read.PathDoubts)})
		}
	}

	for _, instance := range m.Instances() {
		readsFile := providers.ForResource(instance.Address.Resource).FileArgument != ""
		if readsFile && instance.Address.Resource.Mode == addrs.Data && !m.FileExists(m.FileOf(instance)) {
			reader := namingBlock{node: instance.Node, unset: unsetInPathOf(instance), dataSource: instance}
			readers = append(readers, reader)
		}
	}

	for _, block := range m.Nodes(config.Provider) {
		provider := m.Provider(block)
		if provider.Type.Connection != nil && len(provider.Doubts) > 0 && len(provider.WaitsOn) == 0 {
			readers = append(readers, namingBlock{node: block, unset: unsetVariablesIn(provider.Doubts)})
		}
	}
	return readers
}

func variablesInLookups(m *model.Model) []*config.Node {
	lookups := m.Lookups()
	if len(lookups) == 0 {
		return nil
	}

	// The instances of a block take their names from the same variables, so one of them stands for all.
	created := map[string][]*eval.Instance{}
	for _, block := range m.ManagedBlocks() {
		if instances := m.InstancesOf(block); len(instances) > 0 {
			created[block.Resource.Type] = append(created[block.Resource.Type], instances[0])
		}
	}

	var variables []*config.Node
	for _, lookup := range lookups {
		if lookup.Node.IsManaged() || m.InstancesOf(lookup.Node)[0] != lookup.Instance {
			continue
		}

		reader := namingBlock{node: lookup.Node, unset: unsetInNameOf(lookup.Instance), dataSource: lookup.Instance}
		lookupType := lookup.Address.Resource.Type
		for _, resourceType := range append(providers.ListedResourceTypes(lookupType), lookupType) {
			for _, creator := range created[resourceType] {
				variables = append(variables, decisiveVariables(m, reader, creator, unsetInNameOf(creator))...)
			}
		}
	}
	return variables
}

func unsetInNameOf(instance *eval.Instance) []*config.Node {
	resource := instance.Address.Resource
	arguments := providers.NamingArguments(resource.Type, instance.Node.Arguments())

	doubts := instance.PathSources("metadata", "name").Doubts
	if len(arguments) > 0 {
		doubts = instance.ArgumentSources(arguments...).Doubts
	}
	return unsetVariablesIn(doubts)
}
