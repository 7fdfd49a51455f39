//go:build e2e

package difftest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"
)

// stored is the instances of a state, by address.
type stored map[string]storedInstance

type storedInstance struct {
	Key        json.RawMessage `json:"index_key"`
	Attributes json.RawMessage
	// Dependencies are blocks.
	Dependencies []string
}

func (i storedInstance) isLike(other storedInstance) bool {
	return bytes.Equal(i.Attributes, other.Attributes)
}

func readStored(stateText string) (stored, error) {
	var state struct {
		Resources []struct {
			Module, Type, Name string
			Instances          []storedInstance
		}
	}
	err := json.Unmarshal([]byte(cmp.Or(stateText, "{}")), &state)
	instances := stored{}
	for _, r := range state.Resources {
		for _, instance := range r.Instances {
			address := strings.TrimPrefix(r.Module+"."+r.Type+"."+r.Name, ".")
			if len(instance.Key) > 0 {
				address += "[" + string(instance.Key) + "]"
			}
			instances[address] = instance
		}
	}
	return instances, err
}
