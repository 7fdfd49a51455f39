package model

// This file finds what a new cluster or server needs in order to work, and that it does not depend on. One apply
// creates all of that alongside it, and a targeted apply would not.

import (
	"slices"

	"tfsplit/internal/lists"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
)

// Server is a pending cluster or server that a provider connects to.
type Server struct {
	*eval.Instance
	// Needs lists the blocks with pending changes that the server needs in order to work, such as its nodes and the
	// routes of its subnets. It leaves out what merely shares a network with the server, and what runs on it.
	Needs []*config.Node
}

// ServersOf returns the pending clusters or servers that a provider is configured from, one for each block.
func (m *Model) ServersOf(provider *Provider) []Server {
	if len(provider.ConfiguredBy) == 0 {
		return nil
	}

	isClusterProvider := provider.Type.Connection != nil
	clusters := m.ClustersOf(provider)

	instances := lists.Filter(clusters, (*eval.Instance).IsPending)
	if !isClusterProvider || len(instances) == 0 {
		instances = m.withoutMereValues(provider.ConfiguredBy)
	}

	blockOf := func(instance *eval.Instance) *config.Node { return instance.Node }

	var servers []Server
	for _, ofBlock := range lists.GroupBy(instances, blockOf) {
		block := ofBlock[0].Node
		if block == nil {
			continue
		}

		search := m.newNeedsSearch(m.usersOfServer(block))
		search.addServer(block, isClusterProvider && len(clusters) == 0)
		servers = append(servers, Server{Instance: ofBlock[0], Needs: search.finish()})
	}
	return servers
}

// WiringOf returns the blocks with pending changes that make a block's pending dependencies work. For a release that
// refers to a new role, these are the role's policies.
func (m *Model) WiringOf(block *config.Node) []*config.Node {
	search := m.newNeedsSearch(WithDependents(block))
	search.include(block)
	return search.finish()
}

// withoutMereValues replaces each instance such as a random_id, a time_sleep or a kubeconfig file with the pending
// changes behind it.
func (m *Model) withoutMereValues(instances []*eval.Instance) []*eval.Instance {
	var kept []*eval.Instance
	for _, instance := range instances {
		if instance.Node == nil || !providers.HoldsOnlyValues(instance.Address.Resource) {
			kept = append(kept, instance)
			continue
		}

		config.WalkDependencies([]*config.Node{instance.Node}, func(node *config.Node) bool {
			if !node.IsManaged() || providers.HoldsOnlyValues(node.Resource) {
				return node.Kind != config.Provider
			}

			kept = append(kept, lists.Filter(m.InstancesOf(node), (*eval.Instance).IsPending)...)
			return false
		})
	}
	return lists.Distinct(kept)
}

// usersOfServer returns all that depends on a provider that is configured from a block.
func (m *Model) usersOfServer(server *config.Node) map[*config.Node]bool {
	isServer := func(instance *eval.Instance) bool { return instance.Node == server }

	configured := lists.Filter(m.Nodes(config.Provider), func(provider *config.Node) bool {
		return m.DependsOn(provider, server) || slices.ContainsFunc(m.Provider(provider).ConfiguredBy, isServer)
	})
	return WithDependents(configured...)
}

// needsSearch grows a set of blocks with pending changes. The set includes the pending dependencies of each block in
// it, and each block that refers to one in it and that isNeeded accepts.
type needsSearch struct {
	model *Model
	// excluded holds the blocks that must not be added.
	excluded map[*config.Node]bool
	isNeeded func(*config.Node) bool

	included map[*config.Node]bool
	types    map[string]bool
	// queue holds the included blocks whose dependents are still to be looked at.
	queue []*config.Node
	// needs holds the blocks that were added for their own sake, and not as dependencies.
	needs []*config.Node
}

func (m *Model) newNeedsSearch(excluded map[*config.Node]bool) *needsSearch {
	return &needsSearch{
		model:    m,
		excluded: excluded,
		isNeeded: func(block *config.Node) bool { return providers.IsWiring(block.Resource.Type) },
		included: map[*config.Node]bool{},
		types:    map[string]bool{},
	}
}

// addServer includes a server, and those of its dependents that complete it.
//
// isSelfBuilt is set for a Kubernetes cluster of a type that tfsplit does not know, such as k3s on virtual machines.
// Anything that depends on it may then be a node. So may a block that is connected to its machines, and that has a
// provisioner or the same type as one of them.
func (s *needsSearch) addServer(server *config.Node, isSelfBuilt bool) {
	s.include(server)

	if isSelfBuilt {
		s.isNeeded = func(block *config.Node) bool {
			isLikeOthers := s.types[block.Resource.Type] && !providers.IsGeneric(block.Resource)
			return isLikeOthers || block.HasCreateProvisioner() || providers.IsWiring(block.Resource.Type)
		}
	}

	// A node group or an add-on belongs to its cluster, however indirectly it refers to it.
	parts := []*config.Node{server}
	isDependent := WithDependents(server)
	for _, block := range s.model.ManagedBlocks() {
		facts := providers.ForResource(block.Resource)
		isOfCluster := facts.IsNodes || facts.AddOnName != "" || isSelfBuilt
		if isDependent[block] && isOfCluster && s.add(block) {
			parts = append(parts, block)
		}
	}

	// What a provisioner or a generic resource does cannot be read, so it may finish the server's setup.
	for ; len(parts) > 0; parts = parts[1:] {
		for _, block := range directDependents(parts[0]) {
			isPart := block.Resource.Type == server.Resource.Type ||
				providers.IsPartOf(block.Resource.Type, server.Resource.Type)
			mayBePart := block.HasCreateProvisioner() || providers.IsGeneric(block.Resource)

			if (isPart || mayBePart) && s.add(block) {
				parts = append(parts, block)
			}
		}
	}
}

// add records that a block is needed, and reports whether that is new.
func (s *needsSearch) add(block *config.Node) bool {
	isOnCluster := s.excluded[block] || providers.TalksToCluster(block.Resource)
	if s.included[block] || isOnCluster || !s.isPending(block) {
		return false
	}

	s.needs = append(s.needs, block)
	s.include(block)
	return true
}

// include puts a block in the set, with its dependencies as far as they have pending changes. What exists already is
// assumed to work.
func (s *needsSearch) include(block *config.Node) {
	config.WalkDependencies([]*config.Node{block}, func(node *config.Node) bool {
		if !node.IsManaged() {
			return node.Kind != config.Provider
		}
		if s.included[node] || !s.isPending(node) {
			return false
		}

		s.included[node] = true
		s.types[node.Resource.Type] = true
		s.queue = append(s.queue, node)
		return true
	})
}

// finish adds blocks until no more are needed, and returns them.
func (s *needsSearch) finish() []*config.Node {
	for ; len(s.queue) > 0; s.queue = s.queue[1:] {
		for _, block := range directDependents(s.queue[0]) {
			if s.isNeeded(block) {
				s.add(block)
			}
		}
	}
	return s.needs
}

func (s *needsSearch) isPending(block *config.Node) bool {
	return slices.ContainsFunc(s.model.InstancesOf(block), (*eval.Instance).IsPending)
}

// directDependents returns the resource blocks that depend on a block with no other resource block or provider in
// between.
func directDependents(block *config.Node) []*config.Node {
	var dependents []*config.Node
	config.WalkDependents(block.Dependents, func(node *config.Node) bool {
		if node.IsManaged() {
			dependents = append(dependents, node)
			return false
		}
		return node.Kind != config.Provider
	})
	return dependents
}
