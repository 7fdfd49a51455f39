package settings

import (
	"strings"

	"gopkg.in/yaml.v3"

	"tfsplit/splitter"
)

// SupplyHint returns the YAML that declares a supplier, for the user to paste.
// Each kind is written KIND.GROUP.
func SupplyHint(by string, kinds, namespaces []string) string {
	return hint("supplies", struct {
		By         string   `yaml:"by"`
		Kinds      []string `yaml:"kinds,omitempty,flow"`
		Namespaces []string `yaml:"namespaces,omitempty,flow"`
	}{by, kinds, namespaces})
}

// OrderHint returns the YAML that declares an order, for the user to paste.
func OrderHint(first, then []string) string {
	return hint("order", struct {
		First []string `yaml:"first,flow"`
		Then  []string `yaml:"then,flow"`
	}{first, then})
}

// StepHint returns the YAML that declares a step, for the user to paste.
func StepHint(name, after, before string, kind splitter.StepKind, text string) string {
	return hint("steps", struct {
		Name   string            `yaml:"name"`
		After  string            `yaml:"after"`
		Before string            `yaml:"before"`
		Text   map[string]string `yaml:",inline"`
	}{name, after, before, map[string]string{string(kind): text}})
}

func hint[Entry any](key string, entry Entry) string {
	var b strings.Builder
	enc := yaml.NewEncoder(&b)
	enc.SetIndent(2)
	// Strings always encode, and a strings.Builder takes every write.
	_ = enc.Encode(map[string][]Entry{key: {entry}})
	_ = enc.Close()
	return b.String()
}
