package eval

import (
	"index/suffixarray"
	"maps"
	"slices"
	"strings"

	"tfsplit/planjson"
)

// secrets collects the text of all that is sensitive or ephemeral.
type secrets struct {
	// unread holds marked values whose text has yet to be taken, and seen all that ever were in it.
	unread []*value
	seen   map[*value]bool
	// texts is nil until it is first asked for.
	texts map[string]bool
}

func (s *secrets) note(v *value) {
	if s.seen == nil {
		s.seen = map[*value]bool{}
	}
	if v.kind != unknown && !s.seen[v] {
		s.seen[v], s.unread = true, append(s.unread, v)
	}
}

func (s *secrets) add(decoded any) {
	for _, text := range Strings(decoded) {
		if text != "" {
			s.texts[text] = true
		}
	}
}

// addMarked adds the parts of decoded JSON for which shape holds true.
func (s *secrets) addMarked(decoded, shape any) {
	switch shape := shape.(type) {
	case bool:
		if shape {
			s.add(decoded)
		}
	case []any:
		items, _ := decoded.([]any)
		for i := range min(len(items), len(shape)) {
			s.addMarked(items[i], shape[i])
		}
	case map[string]any:
		for key, inner := range shape {
			s.addMarked(partOf(decoded, key), inner)
		}
	}
}

// secretTexts brings the collection up to date with all that has been evaluated.
func (f *Forecast) secretTexts() map[string]bool {
	s := &f.secrets
	if s.texts == nil {
		s.texts = map[string]bool{}
		f.noteGivenSecrets()
	}
	for len(s.unread) > 0 {
		v := s.unread[0]
		switch s.unread = s.unread[1:]; {
		case v.kind == known && v.weight() <= maxWeight:
			s.add(toJSON(v.cty))
		case v.kind == list || v.kind == object && v.rest == nil:
			for _, part := range v.elements() {
				s.note(part)
			}
		}
	}
	return s.texts
}

// noteGivenSecrets takes those of the root variables, the plans and the state.
func (f *Forecast) noteGivenSecrets() {
	s, confirmed := &f.secrets, f.evidence.Confirmed
	for _, variable := range f.config.Root.Variables {
		if declaredMarks(variable) != 0 {
			s.note(f.root.valueOf(variable))
			s.add(f.run.Variables[variable.Name])
		}
	}
	for _, changes := range [][]planjson.Change{f.run.Changes, confirmed.Changes, confirmed.IfConfigured} {
		for i := range changes {
			s.addMarked(changes[i].Before, changes[i].BeforeSensitive)
			s.addMarked(changes[i].After, changes[i].AfterSensitive)
		}
	}
	for _, objects := range [][]planjson.Object{f.run.Prior, f.run.Vanished, confirmed.Read} {
		for i := range objects {
			s.addMarked(objects[i].Values, objects[i].Sensitive)
		}
	}
}

// IsSecret reports whether text is a sensitive or ephemeral value, or holds one that is too long to be there by chance.
func (f *Forecast) IsSecret(text string) bool {
	const unlikely = 6
	texts := f.secretTexts()
	if texts[text] {
		return true
	}
	for secret := range texts {
		if len(secret) >= unlikely && strings.Contains(text, secret) {
			return true
		}
	}
	return false
}

// Secrets returns every sensitive or ephemeral string in the variables, the plans
// and the state, and those that the forecast has made from them so far.
//
// It leaves out one that is part of an address, such as the user name "grafana"
// beside helm_release.grafana. Hiding it there would give it away.
func (f *Forecast) Secrets() []string {
	texts := slices.Sorted(maps.Keys(f.secretTexts()))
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
	public := suffixarray.New(addresses)
	return slices.DeleteFunc(texts, func(text string) bool { return len(public.Lookup([]byte(text), 1)) > 0 })
}
