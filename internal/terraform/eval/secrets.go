package eval

import (
	"index/suffixarray"
	"maps"
	"slices"
	"strings"

	"tfsplit/planjson"
)

// Secrets returns every sensitive or ephemeral string in the variables, the plans
// and the state, and those that the forecast has derived from them so far.
//
// It leaves out a string that is part of an address, such as the user name
// "grafana" next to helm_release.grafana. Masking it in the address would reveal it.
func (f *Forecast) Secrets() []string {
	texts := f.secretTexts()
	if len(texts) == 0 {
		return nil
	}

	var addresses []byte
	for _, node := range f.config.Nodes {
		addresses = append(addresses, node.String()+"\x00"...)
	}
	for address := range f.instances {
		addresses = append(addresses, address.String()+"\x00"...)
	}
	addressIndex := suffixarray.New(addresses)

	var secrets []string
	for _, text := range slices.Sorted(maps.Keys(texts)) {
		if len(addressIndex.Lookup([]byte(text), 1)) == 0 {
			secrets = append(secrets, text)
		}
	}

	return secrets
}

// IsSecret reports whether text is a sensitive or ephemeral value, or contains one
// that is too long to be there by chance.
func (f *Forecast) IsSecret(text string) bool {
	const minEmbeddedLength = 6

	texts := f.secretTexts()
	if texts[text] {
		return true
	}

	for secret := range texts {
		if len(secret) >= minEmbeddedLength && strings.Contains(text, secret) {
			return true
		}
	}

	return false
}

// secrets collects the strings in all sensitive or ephemeral values.
//
// Evaluation only queues the marked values that it comes across. Their strings are
// extracted when a caller asks, because that evaluates every part of each value.
type secrets struct {
	queue []*value

	// seen holds every value that was ever queued.
	seen map[*value]bool

	// texts is nil until a caller first asks.
	texts map[string]bool
}

// addValue queues a value of which every part is secret.
func (s *secrets) addValue(v *value) {
	if v.kind == kindUnknown || s.seen[v] {
		return
	}

	if s.seen == nil {
		s.seen = map[*value]bool{}
	}
	s.seen[v] = true
	s.queue = append(s.queue, v)
}

// addJSON adds all strings in decoded JSON.
func (s *secrets) addJSON(decoded any) {
	for _, text := range StringsIn(decoded) {
		if text != "" {
			s.texts[text] = true
		}
	}
}

// addSensitivePaths adds the parts of decoded JSON at which sensitivePaths, which
// has the same shape, holds true.
func (s *secrets) addSensitivePaths(decoded, sensitivePaths any) {
	switch paths := sensitivePaths.(type) {
	case bool:
		if paths {
			s.addJSON(decoded)
		}

	case []any:
		items, _ := decoded.([]any)
		for n := range min(len(items), len(paths)) {
			s.addSensitivePaths(items[n], paths[n])
		}

	case map[string]any:
		for key, innerPaths := range paths {
			s.addSensitivePaths(jsonChild(decoded, key), innerPaths)
		}
	}
}

// secretTexts returns the secret strings in everything evaluated so far.
func (f *Forecast) secretTexts() map[string]bool {
	s := &f.secrets
	if s.texts == nil {
		s.texts = map[string]bool{}
		f.addSecretsFromEvidence()
	}

	for len(s.queue) > 0 {
		v := s.queue[0]
		s.queue = s.queue[1:]

		switch v.kind {
		case kindKnown:
			if v.weight() <= maxWeight {
				s.addJSON(toJSON(v.cty))
			}

		case kindList, kindObject:
			if v.hasUnlistedAttributes() {
				continue
			}
			for _, element := range v.elements() {
				s.addValue(element)
			}
		}
	}

	return s.texts
}

// addSecretsFromEvidence adds the secrets in the root variables, the plans and the state.
func (f *Forecast) addSecretsFromEvidence() {
	s := &f.secrets
	preview := f.evidence.Preview

	for _, variable := range f.config.Root.Variables {
		if declaredMarks(variable) != 0 {
			s.addValue(f.root.valueOf(variable))
			s.addJSON(f.run.Variables[variable.Name])
		}
	}

	for _, changes := range [][]planjson.Change{f.run.Changes, preview.Changes, preview.IfConfigured} {
		for n := range changes {
			s.addSensitivePaths(changes[n].Before, changes[n].BeforeSensitive)
			s.addSensitivePaths(changes[n].After, changes[n].AfterSensitive)
		}
	}

	for _, objects := range [][]planjson.Object{f.run.Prior, f.run.Vanished, preview.Read} {
		for n := range objects {
			s.addSensitivePaths(objects[n].Values, objects[n].Sensitive)
		}
	}
}
