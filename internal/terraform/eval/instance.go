package eval

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// Instance is an instance of a resource or data source. It may be in the plan, be
// forecast from the configuration, or exist only in the state.
//
// A block whose keys are not known yet has one instance with the unknown key,
// written [*], which represents all of its future instances.
type Instance struct {
	Address addrs.Instance

	// Node is nil if the block is no longer in the configuration.
	Node *config.Node

	// Change is nil unless Terraform planned the instance.
	Change *planjson.Change

	// PreviewChange is the change from the preview plan, if that has one. It is only set
	// if Change is nil.
	PreviewChange *planjson.Change

	// Prior is nil unless the instance is in the refreshed state.
	Prior *planjson.Object

	// HasDeposedObject is set if the plan deletes an object that an earlier replacement left behind.
	HasDeposedObject bool

	forecast *Forecast

	// These two describe an instance in the state whose key the configuration does
	// not yield. keyUndecided is set if the key may still appear, because the block's
	// keys are unknown. Otherwise keyRemoved is set.
	keyUndecided bool
	keyRemoved   bool

	cache instanceCache
}

// instanceCache holds the results of the Instance methods of the same names.
type instanceCache struct {
	arguments         map[string]*value
	object            *value
	perpetualChange   *perpetualChange
	mustGo            *bool
	isCertainToChange *bool

	// The zero value of these two is a result too, so each has a flag.
	action             splitter.Action
	hasAction          bool
	deferralOrigins    *originSet
	hasDeferralOrigins bool
}

func compareInstances(a, b *Instance) int {
	return a.Address.Compare(b.Address)
}

// Instances returns the instances of a resource block in all instances of its
// module, including those that will be deleted.
func (f *Forecast) Instances(node *config.Node) []*Instance {
	recorded := f.plan.instances[node.Address()]
	if f.plannedWithValues(node) {
		return recorded
	}
	if cached, ok := f.cache.instances[node]; ok {
		return cached
	}

	var instances, withUnknownKeys []*Instance
	isConfigured := map[*Instance]bool{}

	for _, s := range f.scopesOf(node.Module) {
		for _, key := range s.keysOf(node) {
			instance := s.instance(node, key)

			instances = append(instances, instance)
			isConfigured[instance] = true
			if key.IsUnknown() || !s.address.IsKnown() {
				withUnknownKeys = append(withUnknownKeys, instance)
			}
		}
	}

	// Add the instances that only a plan or the state has. The old result of a data
	// source is simply dropped.
	for _, instance := range recorded {
		isOldResult := instance.Change == nil && !node.IsManaged()
		if isConfigured[instance] || isOldResult {
			continue
		}

		if instance.PreviewChange == nil {
			instance.keyUndecided = slices.ContainsFunc(withUnknownKeys, func(placeholder *Instance) bool {
				return placeholder.Address.MayEqual(instance.Address)
			})
			instance.keyRemoved = !instance.keyUndecided
		}

		instances = append(instances, instance)
	}

	f.cache.instances[node] = instances

	return instances
}

// Orphans returns the instances of the managed blocks that are in the state but
// not in the configuration. There is one list for each block.
func (f *Forecast) Orphans() [][]*Instance {
	orphans := make([][]*Instance, len(f.plan.orphans))
	for n, block := range f.plan.orphans {
		orphans[n] = f.plan.instances[block]
	}

	return orphans
}

// Instance returns the instance at an address, or nil. It evaluates nothing, so it
// finds a forecast instance only once its block has been expanded, for example by
// Instances.
func (f *Forecast) Instance(address addrs.Instance) *Instance {
	return f.instances[address]
}

// plannedChange returns the change from the plan or the preview plan, or nil if
// neither has one.
func (i *Instance) plannedChange() *planjson.Change {
	if i.Change != nil {
		return i.Change
	}

	return i.PreviewChange
}

func (i *Instance) isManaged() bool {
	return i.Address.Resource.Mode == addrs.Managed
}

// IsConfigured reports whether the configuration still has this instance, so that
// the arguments of its block apply to it.
func (i *Instance) IsConfigured() bool {
	if i.Node == nil {
		return false
	}
	if change := i.plannedChange(); change != nil {
		return !removesFromState(change)
	}

	return !i.keyRemoved && !i.keyUndecided
}

// IsInRemovedModule reports whether the instance is in the state under a module
// instance that the configuration no longer has, or may not have, although its
// block is still in the module's source.
func (i *Instance) IsInRemovedModule() bool {
	if i.Node == nil || !i.Node.IsManaged() || i.IsConfigured() || i.Address.Module.IsRoot() || i.staysUnchanged() {
		return false
	}

	f := i.forecast
	module := i.Node.Module

	if f.cache.moduleInstances[module] == nil {
		addresses := map[addrs.ModuleInstance]bool{}
		for _, s := range f.scopesOf(module) {
			addresses[s.address] = true
		}
		f.cache.moduleInstances[module] = addresses
	}

	return !f.cache.moduleInstances[module][i.Address.Module]
}

// Exists reports whether the instance is in the state. An instance that the plan
// imports is not there yet.
func (i *Instance) Exists() bool {
	if i.Change == nil {
		return i.Prior != nil
	}
	if i.Change.Importing {
		return false
	}

	return i.Prior != nil || (i.Change.Action != splitter.Create && i.Change.Action != splitter.Read)
}

// MayExist reports whether the instance is in the state, or could be. It differs
// from Exists if there is only a plan's log, which says nothing about the instances
// that the plan skipped.
func (i *Instance) MayExist() bool {
	if i.Exists() {
		return true
	}

	f := i.forecast

	hasOnlyLog := f.evidence.Run != nil && !f.run.HasValues
	if !hasOnlyLog || i.Change != nil || i.Node == nil {
		return false
	}

	return !f.Reached(i.Node) || f.plan.failed[i.Node.ID]
}

// isImported reports whether an import block covers the instance, or may cover it.
func (i *Instance) isImported() bool {
	for _, imported := range i.Node.Imports {
		to, err := addrs.FromParts(config.AddressParts(imported.Block.Body.Attributes["to"].Expr))
		if err == nil && addrs.Instance(to).MayEqual(i.addressWithin(imported.Module)) {
			return true
		}
	}

	return false
}

// MissingImports returns the instances of a block that Terraform reached and should have imported, but that are not
// in the plan.
func (f *Forecast) MissingImports(node *config.Node) []addrs.Instance {
	if len(node.Imports) == 0 || !f.Planned(node) {
		return nil
	}

	var missing []addrs.Instance
	for _, s := range f.scopesOf(node.Module) {
		for _, key := range s.expand(node).keys {
			address := addrs.Instance{Module: s.address, Resource: node.Resource, Key: key}
			candidate := &Instance{Address: address, Node: node, forecast: f}

			recorded := f.instances[address]
			if (recorded == nil || recorded.Change == nil) && !key.IsUnknown() && candidate.isImported() {
				missing = append(missing, address)
			}
		}
	}

	return missing
}

// addressWithin returns the address of the instance relative to a module around it.
func (i *Instance) addressWithin(module *config.Module) addrs.Instance {
	relative := i.Address
	relative.Module = i.Address.Module.Rebase(module.Path.Depth(), addrs.ModuleInstance{})

	return relative
}

// Before returns the attributes of the instance in the state. It returns nil if the
// instance is new, or if there is only a plan's log, which holds no values.
func (i *Instance) Before() planjson.Values {
	switch {
	case !i.forecast.run.HasValues:
		return nil
	case i.PreviewChange != nil && i.PreviewChange.Before != nil:
		return i.PreviewChange.Before
	case i.Prior != nil:
		return i.Prior.Values
	case i.Change != nil:
		return i.Change.Before
	default:
		return nil
	}
}

// After returns the named attributes as they will be after the apply, with
// kubernetes.Placeholder in place of unknown text. It leaves out null attributes.
// For an instance that was not planned, it has only those that are configured.
func (i *Instance) After(names []string) planjson.Values {
	after := planjson.Values{}

	for _, name := range names {
		if i.hasPlannedValues() && !isWriteOnly(name) && !planjson.Marked(i.Change.AfterUnknown[name]) {
			if planned := i.Change.After[name]; planned != nil {
				after[name] = planned
			}
			continue
		}

		v := i.argument(name)
		if v == nil || v.isNull() {
			continue
		}

		// The preview plan supplies a value that is unknown only to the forecast.
		previewed := i.previewedAttribute(name)
		if previewed != nil && !v.isWhollyKnown() && !v.allOrigins().isDeferred() {
			v = previewed
		}

		after[name] = i.forecast.toJSONWithPlaceholders(v, i.Node.Range)
	}

	return after
}

func (i *Instance) hasPlannedValues() bool {
	return i.Change != nil && i.Change.After != nil
}

// isWriteOnly reports whether an argument is one that neither a plan nor the state
// holds. Without a schema, only the naming convention can tell.
func isWriteOnly(argument string) bool {
	return strings.HasSuffix(argument, "_wo")
}

// ArgumentSources says why the named arguments are unknown. With no names, it
// covers all arguments.
func (i *Instance) ArgumentSources(names ...string) Sources {
	if len(names) == 0 {
		names = i.argumentNames()
	}

	return i.forecast.reportSources(i.argumentOrigins(names))
}

// ExpressionSources says why some expressions of the instance's block are unknown, such as those of a provisioner.
// It leaves out what they read through self.
func (i *Instance) ExpressionSources(expressions []hclsyntax.Expression) Sources {
	ev := i.evaluator().bind("self", unknownValue(nil))

	var origins *originSet
	for _, expr := range expressions {
		// Terraform evaluates these only during the apply, so a failure or a missing file says nothing about a plan.
		reads := len(i.forecast.currentReads)
		steps := i.forecast.budget.steps
		i.forecast.budget.steps = 0

		v := ev.eval(expr)
		if v.kind == kindFailed {
			v = doubtValue(v.failure.Doubt)
		}
		origins = origins.union(v.allOrigins())

		i.forecast.currentReads = i.forecast.currentReads[:reads]
		i.forecast.budget.steps = steps
	}

	return origins.sources()
}

// PathSources says why one value within an argument is unknown. For example,
// PathSources("manifest", "metadata", "name") asks about manifest.metadata.name.
func (i *Instance) PathSources(name string, path ...string) Sources {
	v := i.argument(name)
	if v == nil {
		return Sources{}
	}

	for _, attribute := range path {
		v = index(v, stringValue(attribute), i.Node.Range)
	}

	return i.forecast.reportSources(v.allOrigins())
}

func (i *Instance) argumentOrigins(names []string) *originSet {
	var origins *originSet
	for _, name := range names {
		if v := i.argument(name); v != nil {
			origins = origins.union(v.allOrigins())
		}
	}

	return origins
}

// argumentNames returns the names of the arguments and nested blocks that the
// configuration sets for this instance.
func (i *Instance) argumentNames() []string {
	if !i.IsConfigured() {
		return nil
	}

	return i.Node.Arguments()
}

// argument returns the configured value of an argument, or nil if the configuration
// does not set it.
func (i *Instance) argument(name string) *value {
	v, isCached := i.cache.arguments[name]
	if isCached || !i.IsConfigured() {
		return v
	}

	if slices.Contains(i.argumentNames(), name) {
		ev := i.evaluator()
		v = ev.evalTopLevel(i.Node, i, func() *value { return ev.evalArgument(i.Node.Body, name) })
	}

	if i.cache.arguments == nil {
		i.cache.arguments = map[string]*value{}
	}
	i.cache.arguments[name] = v

	return v
}

// scope returns the module instance that contains this instance.
func (i *Instance) scope() *scope {
	return i.forecast.scopeAt(i.Node.Module, i.Address.Module)
}

// evaluator returns the evaluator for the expressions in the instance's block.
func (i *Instance) evaluator() evaluator {
	s := i.scope()

	return evaluator{
		scope: s,
		repetition: func() repetitionData {
			return s.expand(i.Node).repetitionFor(i.Address.Key)
		},
	}
}
