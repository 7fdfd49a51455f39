// Package model holds all that a rule may ask about a root module, and all that a rule may answer.
//
// A [Model] describes the configuration, what the plan said, and what tfsplit predicts for the blocks that the
// plan skipped. A [Rule] reads the model and returns findings. Package graph combines the findings of all rules
// into the graph from which the stages are computed.
//
// # A small rule
//
// Suppose that a new example_license must be applied in an earlier stage than any example_server:
//
//	import (
//		"tfsplit/internal/analysis/model"
//		"tfsplit/internal/lists"
//		"tfsplit/internal/terraform/eval"
//		"tfsplit/planjson"
//		"tfsplit/splitter"
//	)
//
//	// Licenses applies a new license before the servers, which the provider checks against it during the plan.
//	type Licenses struct{}
//
//	func (Licenses) Name() string { return "licenses" }
//
//	func (Licenses) Check(m *model.Model) []model.Finding {
//		licenses := lists.Filter(m.Instances(), func(instance *eval.Instance) bool {
//			return instance.Address.Resource.Type == "example_license" && model.IsNew(instance)
//		})
//
//		var findings []model.Finding
//		for _, instance := range m.Instances() {
//			if instance.Address.Resource.Type != "example_server" {
//				continue
//			}
//
//			server := model.InstanceConsumer(instance)
//			findings = append(findings, model.Barrier{
//				Consumer:  server,
//				Suppliers: model.Proven(licenses...),
//				Kind:      splitter.BarrierOrder,
//				Cause:     "needs a license that is not there yet",
//				Explains:  m.ErrorsOf(server, planjson.Unrecognized),
//			})
//		}
//		return findings
//	}
//
// With no new license the barrier has no suppliers, and is ignored. The rule takes effect once it is in one of the
// lists of package rules, and package ruletest runs it alone. A real rule does not compare type names: it asks
// providers.ForResource(instance.Address.Resource), because all facts about resource types are in package providers.
// For this rule, add a field such as NeedsLicense to providers.Resource, and set it in the provider's file.
//
// # Blocks and instances
//
// A *config.Node is anything in the configuration that can be referred to: a resource block, a provider, a module
// call, a variable, a local value or an output. Rules mostly use:
//
//	node.Kind                 config.Resource, config.Provider, config.Call, config.Output, ...
//	node.IsManaged()          whether it is a resource block, and not a data or ephemeral block
//	node.Resource, node.Range the mode, type and name of a block, and where it is written
//	node.Provider             the provider configuration of a block
//	node.Dependencies         what it refers to; node.Dependents is the reverse
//	config.WalkDependencies   visits dependencies transitively; config.WalkDependents visits dependents
//
// An *eval.Instance is one instance of a block. A block whose keys are not known yet has one instance, with the key
// [*], which represents all of them. Rules mostly use:
//
//	instance.Address          such as module.a.example_server.web["x"]
//	instance.Node             its block, or nil for an orphan, whose block is no longer in the configuration
//	instance.Change           what Terraform planned, or nil if the plan skipped the instance
//	instance.Action()         splitter.Create, Update, Replace, Delete, Forget, Read or NoOp, planned or else
//	                          predicted; Undecided if that depends on the result of an earlier stage
//	instance.IsPending()      whether applying changes it
//	instance.Exists()         whether it is in the state
//	instance.IsConfigured()   whether the configuration still declares it
//	instance.After(names)     the named attributes as they will be; instance.Before() has those in the state
//	instance.ArgumentSources  the pending changes that make its arguments unknown, as eval.Sources
//
// # What a rule may assume
//
// A model gives the same answer to the same question, whichever rules ran before. Costly answers are computed on
// first use and then remembered, so a model is not safe for concurrent use, and a rule must not modify a slice or a
// struct that it is given. The model does no I/O itself: it sees files, charts and the state through a [Reader].
// Methods that may render a chart or pull the state say so. Ask them last, once cheaper questions show that the
// answer matters.
//
// Findings end up in reviews and generated files, so their text must never hold the value of an argument.
package model
