package planjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"

	"tfsplit/internal/terraform/addrs"
)

// stateVersion is the version of the state file since Terraform 0.12.
const stateVersion = 4

type stateResource struct {
	Module    string `json:"module"`
	Mode      string `json:"mode"`
	Type      string `json:"type"`
	Name      string `json:"name"`
	Provider  string `json:"provider"`
	Instances []struct {
		Key          any           `json:"index_key"`
		Status       string        `json:"status"`
		Deposed      string        `json:"deposed"`
		Provider     string        `json:"provider"`
		Attributes   Values        `json:"attributes"`
		Dependencies []string      `json:"dependencies"`
		Sensitive    [][]stateStep `json:"sensitive_attributes"`
	} `json:"instances"`
}

// stateStep is a step of a path. The Value of a path's first step is an attribute's name.
type stateStep struct {
	Value any `json:"value"`
}

func sensitiveAttributes(paths [][]stateStep) Values {
	var marks Values
	for _, path := range paths {
		if len(path) == 0 {
			continue
		}
		if marks == nil {
			marks = Values{}
		}
		marks[fmt.Sprint(path[0].Value)] = true
	}
	return marks
}

// ReadState reads a state file, as "state pull" prints it. Empty input is an
// empty state. Deposed objects are left out.
//
// A state file wraps each attribute of no fixed type, such as a manifest, as
// {"value": ..., "type": ...}. Values keeps that form.
func ReadState(r io.Reader) ([]Object, error) {
	text, err := readText(r)
	if err != nil {
		return nil, fmt.Errorf("the state: %w", err)
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, nil
	}
	var (
		state     stateReader
		version   int
		encrypted bool
	)
	dec := newDecoder(text)
	err = dec.object(func(key string) error {
		switch key {
		case "version":
			return dec.Decode(&version)
		case "resources":
			return each(dec, state.add)
		case "encrypted_data":
			encrypted = true
		}
		return dec.skip()
	})
	switch {
	case err != nil:
		return nil, fmt.Errorf(`the state is not what "terraform state pull" prints: %w`, err)
	case encrypted:
		return nil, errors.New(`the state is encrypted: "tofu state pull" prints it in the clear`)
	case version == 0:
		return nil, errors.New(`the state is not what "terraform state pull" prints: it has no version`)
	case version != stateVersion:
		return nil, fmt.Errorf("the state is in format %d, and this version of tfsplit reads only format %d", version, stateVersion)
	}
	return state.objects, nil
}

type stateReader struct {
	objects []Object
	blocks  blockCache
}

func (s *stateReader) add(resource *stateResource) error {
	name := resource.Type + "." + resource.Name
	if resource.Mode != "managed" {
		name = resource.Mode + "." + name
	}
	if resource.Module != "" {
		name = resource.Module + "." + name
	}
	address, err := addrs.ParseInstance(name)
	if err != nil || isEphemeral(address) {
		return err
	}
	provider, _ := parseProvider(resource.Provider)
	for _, instance := range resource.Instances {
		if instance.Deposed != "" {
			continue
		}
		object := Object{Address: address, Values: instance.Attributes, Tainted: instance.Status == "tainted", Provider: provider}
		object.Sensitive = sensitiveAttributes(instance.Sensitive)
		// Under a provider with for_each, OpenTofu names it for each instance.
		if instance.Provider != "" {
			object.Provider, _ = parseProvider(instance.Provider)
		}
		if object.Address.Key, err = stateKey(instance.Key); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if object.DependsOn, err = s.blocks.parse(instance.Dependencies); err != nil {
			return fmt.Errorf("among the dependencies of %s: %w", object.Address, err)
		}
		s.objects = append(s.objects, object)
	}
	return nil
}

func stateKey(key any) (addrs.Key, error) {
	switch k := key.(type) {
	case nil:
		return addrs.Key{}, nil
	case string:
		return addrs.StringKey(k), nil
	case json.Number:
		if n, err := strconv.ParseUint(k.String(), 10, 31); err == nil {
			return addrs.IntKey(int(n)), nil
		}
	}
	return addrs.Key{}, fmt.Errorf("%v is not an instance key", key)
}

// blockCache parses each dependency once: the instances of a block all list the same ones.
type blockCache map[string]addrs.Block

func (c *blockCache) parse(addresses []string) ([]addrs.Block, error) {
	if len(addresses) == 0 {
		return nil, nil
	}
	if *c == nil {
		*c = blockCache{}
	}
	blocks := make([]addrs.Block, 0, len(addresses))
	for _, address := range addresses {
		block, cached := (*c)[address]
		if !cached {
			target, err := addrs.ParseTarget(address)
			if err != nil {
				return nil, err
			}
			// Terraform 0.12 also listed modules, which add nothing to their resources.
			if target.IsModule() {
				continue
			}
			block = addrs.Instance(target).Block()
			(*c)[address] = block
		}
		blocks = append(blocks, block)
	}
	return blocks, nil
}
