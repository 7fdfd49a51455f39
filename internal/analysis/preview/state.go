package preview

import (
	"encoding/json"
	"fmt"

	"tfsplit/internal/terraform/addrs"
)

// stateFile is all of a state that a plan needs. Outputs and check results are worked out again.
type stateFile struct {
	Version          int              `json:"version"`
	TerraformVersion string           `json:"terraform_version"`
	Serial           json.Number      `json:"serial"`
	Lineage          string           `json:"lineage"`
	Resources        []*stateResource `json:"resources"`
}

type stateResource struct {
	Module    string            `json:"module,omitempty"`
	Mode      string            `json:"mode"`
	Type      string            `json:"type"`
	Name      string            `json:"name"`
	Provider  string            `json:"provider,omitempty"`
	Instances []json.RawMessage `json:"instances"`
}

// trimState keeps the objects that the copy plans, each at its address after
// moves. So the engine neither refreshes what is left out, nor asks for moves
// to be targeted, nor spends time on the rest of a large state.
func (p *Plan) trimState(text []byte) ([]byte, error) {
	var state stateFile
	if err := json.Unmarshal(text, &state); err != nil {
		return nil, fmt.Errorf("the state: %w", err)
	}
	wanted := p.wantedObjects()
	stored := state.Resources
	state.Resources, p.copied = []*stateResource{}, map[addrs.Instance]bool{}
	resources := map[addrs.Instance]*stateResource{}
	for _, resource := range stored {
		module, err := addrs.ParseModuleInstance(resource.Module)
		destinations := wanted[addrs.Instance{Module: module, Resource: addrs.Resource{Type: resource.Type, Name: resource.Name}}]
		if err != nil || resource.Mode != "managed" || destinations == nil {
			continue
		}
		for _, object := range resource.Instances {
			to, object, err := moveObject(object, destinations)
			if err != nil {
				return nil, fmt.Errorf("the state of %s.%s: %w", resource.Type, resource.Name, err)
			}
			if to.IsZero() {
				continue
			}
			all := allKeys(to)
			if resources[all] == nil {
				resources[all] = &stateResource{to.Module.String(), resource.Mode, to.Resource.Type, to.Resource.Name, resource.Provider, nil}
				state.Resources = append(state.Resources, resources[all])
			}
			resources[all].Instances, p.copied[to] = append(resources[all].Instances, object), true
		}
	}
	return json.Marshal(state)
}

// wantedObjects maps each stored resource, and then each of its stored keys, to an address after moves.
func (p *Plan) wantedObjects() map[addrs.Instance]map[addrs.Key]addrs.Instance {
	wanted := map[addrs.Instance]map[addrs.Key]addrs.Instance{}
	for _, node := range p.Config.Nodes {
		if !p.planned[node] || !node.IsManaged() {
			continue
		}
		for _, i := range p.Forecast.Instances(node) {
			from := p.storedAs(i)
			// A new instance may take the address of one that moves away.
			if _, isTaken := wanted[allKeys(from)][from.Key]; p.leftOut[i] || isTaken && from == i.Address {
				continue
			}
			if wanted[allKeys(from)] == nil {
				wanted[allKeys(from)] = map[addrs.Key]addrs.Instance{}
			}
			wanted[allKeys(from)][from.Key] = i.Address
		}
	}
	return wanted
}

func allKeys(address addrs.Instance) addrs.Instance {
	address.Key = addrs.Key{}
	return address
}

// moveObject gives a stored object the key of its destination. The address is zero if it has none.
func moveObject(text json.RawMessage, destinations map[addrs.Key]addrs.Instance) (addrs.Instance, json.RawMessage, error) {
	const field = "index_key"
	var object map[string]json.RawMessage
	if err := json.Unmarshal(text, &object); err != nil {
		return addrs.Instance{}, nil, err
	}
	var key addrs.Key
	var name string
	var index int
	if json.Unmarshal(object[field], &name) == nil {
		key = addrs.StringKey(name)
	} else if json.Unmarshal(object[field], &index) == nil {
		key = addrs.IntKey(index)
	}
	to := destinations[key]
	if to.Key == key || to.IsZero() {
		return to, text, nil
	}
	delete(object, field)
	if name, ok := to.Key.Text(); ok {
		object[field] = json.RawMessage(jsonString(name))
	} else if index, ok := to.Key.Int(); ok {
		object[field] = fmt.Append(nil, index)
	}
	text, err := json.Marshal(object)
	return to, text, err
}
