package preview

import (
	"bytes"
	"encoding/json"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/planjson"
)

// trimState returns a state with only the objects that the copy plans, each at its address after
// moves. Terraform then does not refresh what is omitted, does not demand that moves be targeted, and
// spends no time on the rest of a large state.
func (p *preview) trimState(text []byte) ([]byte, error) {
	// Before the first apply, "state pull" prints nothing.
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte(`{"version": 4}`)
	}

	state, err := planjson.ParseStateFile(text)
	if err != nil {
		return nil, err
	}

	stored := state.Resources
	state.Resources = []*planjson.StateResource{}
	p.inCopiedState = map[addrs.Instance]bool{}
	destinations := p.destinations()
	resourcesByAddress := map[addrs.Instance]*planjson.StateResource{}

	for _, resource := range stored {
		// No planned object has an address that cannot be parsed.
		from, err := resource.Address()
		if err != nil {
			continue
		}

		for _, object := range resource.Instances {
			from.Key = object.Key
			to, isPlanned := destinations[from]
			if !isPlanned {
				continue
			}

			resourceAddress := addrs.Instance{Module: to.Module, Resource: to.Resource}
			copied := resourcesByAddress[resourceAddress]
			if copied == nil {
				copied = &planjson.StateResource{
					Module:   to.Module.String(),
					Mode:     resource.Mode,
					Type:     to.Resource.Type,
					Name:     to.Resource.Name,
					Provider: resource.Provider,
				}
				resourcesByAddress[resourceAddress] = copied
				state.Resources = append(state.Resources, copied)
			}

			object.Key = to.Key
			copied.Instances = append(copied.Instances, object)
			p.inCopiedState[to] = true
		}
	}

	return json.Marshal(state)
}

// destinations maps the address in the state of each managed instance that the copy plans to its
// address after moves.
func (p *preview) destinations() map[addrs.Instance]addrs.Instance {
	destinations := map[addrs.Instance]addrs.Instance{}
	for _, node := range p.Config.Nodes {
		if !p.planned[node] || !node.IsManaged() {
			continue
		}

		for _, instance := range p.Forecast.Instances(node) {
			if p.omitted[instance] {
				continue
			}

			// A new instance may take the address of one that moves away. The object goes with the move.
			from := p.addressInState(instance)
			_, isTaken := destinations[from]
			if isTaken && from == instance.Address {
				continue
			}

			destinations[from] = instance.Address
		}
	}

	return destinations
}
