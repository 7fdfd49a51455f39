package planjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"tfsplit/internal/terraform/addrs"
)

// stateVersion is the version of the state file since Terraform 0.12.
const stateVersion = 4

// StateFile is a state as "state pull" prints it. terraform-json has no types for this
// format: its State is the output of "show -json".
//
// A StateFile can be edited and written back with json.Marshal. It leaves out the outputs
// and the results of checks, which a plan computes again.
type StateFile struct {
	Version          int              `json:"version"`
	TerraformVersion string           `json:"terraform_version"`
	Serial           json.Number      `json:"serial"`
	Lineage          string           `json:"lineage"`
	Resources        []*StateResource `json:"resources"`
}

// StateResource is a resource block in one module instance.
type StateResource struct {
	Module    string          `json:"module,omitempty"`
	Mode      string          `json:"mode"`
	Type      string          `json:"type"`
	Name      string          `json:"name"`
	Provider  string          `json:"provider,omitempty"`
	Instances []StateInstance `json:"instances"`
}

// StateInstance is the current object of a resource instance, or a deposed one. Its key
// can be changed. Everything else is written back as it was read, including fields that
// tfsplit does not know.
type StateInstance struct {
	Key addrs.Key

	raw json.RawMessage
}

// ReadState returns the objects in a state file. Empty input is an empty state. See
// StateFile.Objects.
func ReadState(r io.Reader) ([]Object, error) {
	text, err := readText(r)
	if err != nil {
		return nil, fmt.Errorf("the state: %w", err)
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, nil
	}

	state, err := ParseStateFile(text)
	if err != nil {
		return nil, err
	}

	return state.Objects()
}

// ParseStateFile parses what "state pull" prints. It refuses a state that has another format than
// the current one.
func ParseStateFile(text []byte) (*StateFile, error) {
	var file StateFile
	if err := newDecoder(text).Decode(&file); err != nil {
		return nil, notAStateError(err)
	}

	if file.Version == 0 {
		return nil, notAStateError(errors.New("it has no version"))
	}
	if file.Version != stateVersion {
		return nil, fmt.Errorf("the state is in format %d, and this version of tfsplit reads only format %d\n"+
			"Upgrade whichever of tfsplit and Terraform is older",
			file.Version, stateVersion)
	}

	for _, resource := range file.Resources {
		if resource == nil {
			return nil, notAStateError(errors.New("one of its resources is null"))
		}
	}

	return &file, nil
}

func notAStateError(err error) error {
	return fmt.Errorf(`the state is not what "terraform state pull" prints: %w`, err)
}

// Objects returns the objects in the state, except deposed ones.
//
// A state file wraps each attribute that has no fixed type, such as a manifest, as
// {"value": ..., "type": ...}. Object.Values keeps that form.
func (s *StateFile) Objects() ([]Object, error) {
	dependencies := dependencyCache{}

	var objects []Object
	for _, resource := range s.Resources {
		resourceObjects, err := resource.objects(dependencies)
		if err != nil {
			return nil, notAStateError(err)
		}
		objects = append(objects, resourceObjects...)
	}

	return objects, nil
}

// Address returns the address of the resource, with no instance key.
func (r *StateResource) Address() (Address, error) {
	text := r.Type + "." + r.Name
	if r.Mode != "managed" {
		text = r.Mode + "." + text
	}
	if r.Module != "" {
		text = r.Module + "." + text
	}

	return addrs.ParseInstance(text)
}

// storedObject is the part of a StateInstance that an Object is made from.
type storedObject struct {
	Status       string `json:"status"`
	Deposed      string `json:"deposed"`
	CreatesFirst bool   `json:"create_before_destroy"`
	// Provider is set by OpenTofu, for each instance, if the provider has for_each.
	Provider       string       `json:"provider"`
	Attributes     Values       `json:"attributes"`
	Dependencies   []string     `json:"dependencies"`
	SensitivePaths [][]pathStep `json:"sensitive_attributes"`
}

// pathStep is a step of a path. The Value of the first step is the name of an attribute.
type pathStep struct {
	Value any `json:"value"`
}

func (r *StateResource) objects(dependencies dependencyCache) ([]Object, error) {
	address, err := r.Address()
	if err != nil {
		return nil, err
	}
	if isEphemeral(address) {
		return nil, nil
	}

	resourceProvider, _ := parseProvider(r.Provider)

	var objects []Object
	for _, instance := range r.Instances {
		address.Key = instance.Key

		var stored storedObject
		if err := newDecoder(instance.raw).Decode(&stored); err != nil {
			return nil, fmt.Errorf("%s: %w", address, err)
		}
		if stored.Deposed != "" {
			continue
		}

		dependsOn, err := dependencies.parse(stored.Dependencies)
		if err != nil {
			return nil, fmt.Errorf("among the dependencies of %s: %w", address, err)
		}

		provider := resourceProvider
		if stored.Provider != "" {
			provider, _ = parseProvider(stored.Provider)
		}

		objects = append(objects, Object{
			Address:      address,
			Values:       stored.Attributes,
			Sensitive:    sensitiveAttributes(stored.SensitivePaths),
			DependsOn:    dependsOn,
			Tainted:      stored.Status == "tainted",
			Provider:     provider,
			CreatesFirst: stored.CreatesFirst,
		})
	}

	return objects, nil
}

// sensitiveAttributes marks each attribute that one of the paths leads into.
func sensitiveAttributes(paths [][]pathStep) Values {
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

// UnmarshalJSON reads the key, and keeps the whole object.
func (i *StateInstance) UnmarshalJSON(text []byte) error {
	var fields struct {
		Key any `json:"index_key"`
	}
	if err := json.Unmarshal(text, &fields); err != nil {
		return err
	}

	key, err := parseStateKey(fields.Key)
	if err != nil {
		return err
	}

	*i = StateInstance{Key: key, raw: bytes.Clone(text)}

	return nil
}

func parseStateKey(key any) (addrs.Key, error) {
	switch key := key.(type) {
	case nil:
		return addrs.Key{}, nil
	case string:
		return addrs.StringKey(key), nil
	case float64:
		if key >= 0 && key == float64(int32(key)) {
			return addrs.IntKey(int(key)), nil
		}
	}

	return addrs.Key{}, fmt.Errorf("%v is not an instance key", key)
}

// MarshalJSON writes the object that was read, with the current Key.
func (i StateInstance) MarshalJSON() ([]byte, error) {
	var original map[string]json.RawMessage
	if err := json.Unmarshal(i.raw, &original); err != nil {
		return nil, err
	}

	fields := make(map[string]any, len(original))
	for name, value := range original {
		fields[name] = value
	}

	delete(fields, "index_key")
	if text, ok := i.Key.Text(); ok {
		fields["index_key"] = text
	} else if index, ok := i.Key.Int(); ok {
		fields["index_key"] = index
	}

	return json.Marshal(fields)
}

// dependencyCache parses the address of each dependency only once. All the instances of a
// block list the same dependencies.
type dependencyCache map[string]Block

func (c dependencyCache) parse(addresses []string) ([]Block, error) {
	if len(addresses) == 0 {
		return nil, nil
	}

	blocks := make([]Block, 0, len(addresses))
	for _, address := range addresses {
		if block, ok := c[address]; ok {
			blocks = append(blocks, block)
			continue
		}

		target, err := addrs.ParseTarget(address)
		if err != nil {
			return nil, err
		}

		// Terraform 0.12 also listed modules, which add nothing to their resources.
		if target.IsModule() {
			continue
		}

		c[address] = addrs.Instance(target).Block()
		blocks = append(blocks, c[address])
	}

	return blocks, nil
}
