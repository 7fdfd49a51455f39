package terraform

import (
	"fmt"
	"slices"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// UnconfiguredProviders applies what a provider is configured from before anything that would fail without it, or
// would reach the wrong server.
type UnconfiguredProviders struct{}

// Name implements model.Rule.
func (UnconfiguredProviders) Name() string { return "unconfigured-providers" }

// Check implements model.Rule.
func (UnconfiguredProviders) Check(m *model.Model) []model.Finding {
	var findings []model.Finding
	barriers := providerBarriers{indexOf: map[model.Consumer]int{}}

	for _, planError := range m.Errors() {
		provider := m.Provider(planError.Provider)

		unknowable := model.NeverKnown(provider.Sources)
		if unknowable != nil {
			findings = append(findings, model.Diagnosis{
				Errors: []*model.PlanError{planError},
				Cause: fmt.Sprintf("No stage can make the configuration of %s known: %s",
					provider.Node, unknowable.Cause),
				Remedy:  unknowable.Remedy,
				IsFinal: true,
			})
		} else if len(provider.WaitsOn) > 0 {
			barrier := barriers.on(planError.ProviderUser, provider)
			barrier.Explains = append(barrier.Explains, planError)
		}
	}

	for _, block := range m.Nodes(config.Provider) {
		provider := m.Provider(block)
		_, isDelayed := barriers.indexOf[model.NodeConsumer(block)]
		if isDelayed || len(provider.WaitsOn) == 0 || model.NeverKnown(provider.Sources) != nil {
			continue
		}

		if failsWhenConfigured(m, provider) {
			barriers.on(model.NodeConsumer(block), provider).Observed = provider.WarnedOfKubeconfig
			continue
		}
		racing := slices.Concat(usersRacingKubeconfig(m, provider), usersRacingServer(m, provider))
		for _, user := range slices.Concat(connectingUsers(m, provider), racing) {
			barriers.on(user, provider)
		}
	}

	for _, barrier := range barriers.list {
		findings = append(findings, barrier)
	}
	return findings
}

// providerBarriers holds at most one barrier for each consumer.
type providerBarriers struct {
	list    []model.Barrier
	indexOf map[model.Consumer]int
}

// on returns the barrier on a consumer, and adds it if there is none yet.
func (b *providerBarriers) on(consumer model.Consumer, provider *model.Provider) *model.Barrier {
	index, exists := b.indexOf[consumer]
	if !exists {
		index = len(b.list)
		b.indexOf[consumer] = index
		b.list = append(b.list, providerBarrier(consumer, provider))
	}
	return &b.list[index]
}

func providerBarrier(consumer model.Consumer, provider *model.Provider) model.Barrier {
	barrier := model.Barrier{
		Consumer:  consumer,
		Suppliers: model.Proven(provider.WaitsOn...),
		Kind:      splitter.BarrierProvider,
		NeedsFile: provider.AwaitsKubeconfig,
	}

	switch {
	case provider.AwaitsServer:
		barrier.Cause = "has a fixed address or kubeconfig that does not work yet"
		barrier.Suppliers.Evidence = splitter.Inferred
	case provider.AwaitsKubeconfig && provider.LacksContext():
		barrier.Cause = "names a kubeconfig context that does not exist yet"
	case provider.AwaitsKubeconfig:
		barrier.Cause = "names a kubeconfig that is still to be written"
	case provider.IsUnknownInPlan():
		barrier.Cause = "has a configuration that is not known yet"
	default:
		barrier.Cause = "is configured from something that is not there yet"
		barrier.Suppliers.Evidence = splitter.Inferred
	}

	if consumer.Node != provider.Node {
		barrier.Cause = "uses " + provider.Node.String() + ", which " + barrier.Cause
	}
	return barrier
}

// failsWhenConfigured reports whether a provider fails in any plan that includes one of its users, whatever that
// user does.
func failsWhenConfigured(m *model.Model, provider *model.Provider) bool {
	if len(m.UsersOf(provider.Node)) == 0 {
		return false
	}
	if provider.LogsIn {
		return true
	}
	return provider.AwaitsKubeconfig && provider.Type.ChecksKubeconfig && !getsKubeconfigInTime(m, provider)
}

// getsKubeconfigInTime reports whether a provider has planned without its kubeconfig, and the apply configures it
// only after the file is written.
func getsKubeconfigInTime(m *model.Model, provider *model.Provider) bool {
	for _, writer := range provider.WaitsOn {
		if !m.DependsOn(provider.Node, writer.Node) {
			return false
		}
	}
	return m.Forecast().Planned(provider.Node)
}

// usersRacingKubeconfig returns the blocks that plan without a provider's kubeconfig, but that one apply may create
// before the kubeconfig is written.
func usersRacingKubeconfig(m *model.Model, provider *model.Provider) []model.Consumer {
	if !provider.AwaitsKubeconfig {
		return nil
	}

	isRacing := func(instance *eval.Instance) bool {
		return instance.IsPending() && providers.TalksToCluster(instance.Address.Resource) &&
			!m.Racing(instance, model.Proven(provider.WaitsOn...)).IsEmpty()
	}

	var users []model.Consumer
	for _, block := range m.UsersOf(provider.Node) {
		if slices.ContainsFunc(m.InstancesOf(block), isRacing) {
			users = append(users, model.NodeConsumer(block))
		}
	}
	return users
}

// connectingUsers returns what makes a provider connect during the plan: a refresh, a read or a manifest.
func connectingUsers(m *model.Model, provider *model.Provider) []model.Consumer {
	// A provider treats an unknown setting as unset, and falls back to the environment, which may name another
	// cluster or account. A successful plan then proves nothing. Nor does a read from a server that is being replaced.
	hasReplacedServer := len(provider.ReplacedServers) > 0
	mayReadElsewhere := provider.Type.Connection != nil || provider.IsUnknownInPlan() || hasReplacedServer
	connects := func(instance *eval.Instance) bool { return connectsDuringPlan(m, instance, provider) }

	var users []model.Consumer
	for _, block := range m.UsersOf(provider.Node) {
		if !slices.ContainsFunc(m.InstancesOf(block), connects) {
			continue
		}
		if !mayReadElsewhere && m.Forecast().Planned(block) {
			return nil
		}
		users = append(users, model.NodeConsumer(block))
	}

	for _, orphans := range m.Forecast().Orphans() {
		for _, orphan := range orphans {
			if (mayReadElsewhere || orphan.Change == nil) && m.ProviderBlockOf(orphan) == provider.Node {
				users = append(users, model.InstanceConsumer(orphan))
			}
		}
	}
	return users
}

// usersRacingServer returns the resources that one apply could send to a server that is not up. A fixed address gives
// Terraform no order, so that is each one that lacks the depends_on which the provider's other users have.
func usersRacingServer(m *model.Model, provider *model.Provider) []model.Consumer {
	if !provider.AwaitsServer || !provider.Type.HasServer {
		return nil
	}

	var users []model.Consumer
	for _, block := range m.UsersOf(provider.Node) {
		isAwaited := func(starter *eval.Instance) bool { return m.DependsOn(block, starter.Node) }
		if block.IsManaged() && !slices.ContainsFunc(provider.WaitsOn, isAwaited) {
			users = append(users, model.NodeConsumer(block))
		}
	}
	return users
}

func connectsDuringPlan(m *model.Model, instance *eval.Instance, provider *model.Provider) bool {
	facts := providers.ForResource(instance.Address.Resource)
	if facts.Offline {
		return false
	}
	if instance.Address.Resource.Mode != addrs.Managed {
		return !m.NotAwaitedBy(instance, model.Proven(provider.WaitsOn...)).IsEmpty()
	}

	if facts.ManifestArgument != "" {
		return true
	}
	if facts.ConnectsWhilePlanning != nil && facts.ConnectsWhilePlanning(instance.After(facts.ReadAttributes)) {
		return true
	}
	return instance.Exists() || len(instance.Node.Imports) > 0
}
