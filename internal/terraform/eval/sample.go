package eval

// This file looks for the mistakes that unknown keys hide. Suppose that the keys of rule are not known:
//
//	ids = [for rule in terraform_data.rule : rule.idd]
//
// No plan objects to this yet, and neither does the ordinary forecast, because there may be no rule. But it fails
// for any key that a rule can have.

import (
	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/planjson"
)

// Sample returns a forecast like this one, for finding mistakes. It assumes that:
//
//   - A block whose keys are not known has at least one instance.
//   - The output of a terraform_data is its input.
//   - A resource has only the attributes that the objects of its type have in the state.
//
// Unlike [Forecast.Guess] it makes up no value, so none of its failures comes from a wrong one.
func (f *Forecast) Sample() *Forecast {
	if f.cache.sample == nil {
		f.cache.sample = f.variant(sampling)
		f.cache.sample.shortCircuitsLogic = true
	}

	return f.cache.sample
}

// InSample returns the configured instances of a Sample that this one stands for. Its key may be known there.
func (i *Instance) InSample() []*Instance {
	sample := i.forecast.Sample()

	instances := sample.Instances(i.Node)
	if same := sample.Instance(i.Address); same != nil && same.IsConfigured() {
		return []*Instance{same}
	}

	return lists.Filter(instances, func(other *Instance) bool {
		return other.IsConfigured() && other.Address.MayEqual(i.Address)
	})
}

// Mistakes evaluates all that Terraform did not plan, and returns the failures.
func (f *Forecast) Mistakes() []Failure {
	for _, node := range f.config.Nodes {
		isValue := node.Kind == config.Local || node.Kind == config.Output || node.Kind == config.Variable
		if isValue && !f.Planned(node) {
			f.evalNode(node)
		}
	}

	return f.Failures()
}

// anyElement returns a value that stands for each element of an unknown collection.
func (v *value) anyElement(origins *originSet) *value {
	if v.sample != nil {
		return v.sample
	}

	return unknownChoice(origins, v.elements()...)
}

// lacksAttribute reports whether the objects of a resource's type, if the state has any, lack an attribute.
func (f *Forecast) lacksAttribute(resource addrs.Resource, name string) bool {
	if f.cache.attributeNames == nil {
		f.cache.attributeNames = indexAttributeNames(f.run)
	}

	names := f.cache.attributeNames[typeOf(resource)]

	return len(names) > 0 && !names[name]
}

func indexAttributeNames(run *planjson.Run) map[addrs.Resource]map[string]bool {
	names := map[addrs.Resource]map[string]bool{}
	if !run.HasValues {
		return names
	}

	for _, object := range run.Prior {
		resourceType := typeOf(object.Address.Resource)
		if names[resourceType] == nil {
			names[resourceType] = map[string]bool{}
		}
		for name := range object.Values {
			names[resourceType][name] = true
		}
	}

	return names
}

// typeOf returns the address of a resource without its name.
func typeOf(resource addrs.Resource) addrs.Resource {
	return addrs.Resource{Mode: resource.Mode, Type: resource.Type}
}
