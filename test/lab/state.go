package lab

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// State maps each managed instance's address to a fingerprint, which changes
// when the instance is replaced or upgraded. It is read without tfsplit's own
// parser, so that tests do not check tfsplit against itself.
type State map[string]Fingerprint

// Fingerprint holds the JSON of the attributes that tell one revision of an instance from another.
type Fingerprint struct {
	ID, Version, Input string
}

// Addresses returns the instances, sorted.
func (s State) Addresses() []string { return slices.Sorted(maps.Keys(s)) }

// Changed returns the instances that were created, changed or deleted since an earlier state.
func (s State) Changed(since State) []string {
	all := State{}
	maps.Copy(all, s)
	maps.Copy(all, since)

	return slices.DeleteFunc(all.Addresses(), func(address string) bool { return s[address] == since[address] })
}

// State returns the state, from whichever backend and workspace is in use.
func (e *Env) State() (State, error) {
	pulled := e.RunEngine("state", "pull")
	if err := pulled.Err(); err != nil {
		return nil, err
	}

	return ParseState([]byte(pulled.Stdout))
}

// LocalState returns the default workspace's local state, without starting Terraform.
func (e *Env) LocalState() (State, error) {
	return readState(filepath.Join(e.Dir, "terraform.tfstate"))
}

func readState(path string) (State, error) {
	if !exists(path) {
		return State{}, nil
	}

	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}

	return ParseState(content)
}

// ParseState reads a state file's content. None is an empty state.
func ParseState(content []byte) (State, error) {
	state := State{}
	if len(bytes.TrimSpace(content)) == 0 {
		return state, nil
	}

	var file struct {
		Resources []struct {
			Module, Mode, Type, Name string
			Instances                []struct {
				Key        json.RawMessage `json:"index_key"`
				Deposed    string
				Attributes struct{ ID, Version, Input json.RawMessage }
			}
		}
	}

	if err := json.Unmarshal(content, &file); err != nil {
		return nil, fmt.Errorf("reading the state: %w", err)
	}

	for _, resource := range file.Resources {
		if resource.Mode != "managed" {
			continue
		}

		block := resource.Type + "." + resource.Name
		if resource.Module != "" {
			block = resource.Module + "." + block
		}

		for _, instance := range resource.Instances {
			address := block + indexOf(instance.Key)

			// A targeted apply may leave the old object of a replacement for a later stage.
			if _, hasCurrent := state[address]; hasCurrent && instance.Deposed != "" {
				continue
			}
			// With the brackets, an instance that has none of the three differs from the zero Fingerprint.
			state[address] = Fingerprint{
				ID:      string(instance.Attributes.ID),
				Version: string(instance.Attributes.Version),
				Input:   "[" + string(instance.Attributes.Input) + "]",
			}
		}
	}

	return state, nil
}

func indexOf(key json.RawMessage) string {
	var text string
	switch {
	case len(key) == 0:
		return ""
	case json.Unmarshal(key, &text) == nil:
		return "[" + strconv.Quote(text) + "]"
	default:
		return "[" + string(key) + "]"
	}
}
