package settings

import (
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"

	"tfsplit/internal/addrs"
)

var (
	kindPattern   = regexp.MustCompile(`^(\*|[A-Za-z][A-Za-z0-9-]*)\.([a-z0-9-]+(?:\.[a-z0-9-]+)*)$`)
	namespaceName = regexp.MustCompile(`^[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?$`)
)

func (r *reader) supply(v value) Supply {
	var s Supply
	r.mapping(v, fields{
		"by":    func(v value) { s.By = r.ref(v) },
		"kinds": func(v value) { r.list(v, func(v value) { s.Kinds = append(s.Kinds, r.kind(v)) }) },
		"namespaces": func(v value) {
			r.list(v, func(v value) {
				name := r.text(v)
				if !namespaceName.MatchString(name) {
					r.fail(v, `%q is not a namespace: a name has up to 63 lower-case letters, digits and "-"`, name)
				}
				s.Namespaces = append(s.Namespaces, name)
			})
		},
	})
	switch {
	case s.By.Line == 0:
		r.fail(v, `an entry of supplies needs "by": the address of what installs the kinds or creates the namespaces`)
	case s.Kinds == nil && s.Namespaces == nil:
		r.fail(v, `an entry of supplies needs "kinds" or "namespaces"`)
	}
	return s
}

func (r *reader) kind(v value) KindPattern {
	text := r.text(v)
	match := kindPattern.FindStringSubmatch(text)
	// A bare group such as cert-manager.io must not pass for a kind in the group "io".
	if match == nil || match[1] != "*" && text == strings.ToLower(text) && !strings.Contains(match[2], ".") {
		r.fail(v, `%q is not a kind: write KIND.GROUP with no version, such as Certificate.cert-manager.io, or "*.cert-manager.io" for a whole group`, text)
		return KindPattern{}
	}
	return KindPattern{Kind: match[1], Group: match[2]}
}

func (r *reader) order(v value) Order {
	var o Order
	r.mapping(v, fields{
		"first": func(v value) { r.list(v, func(v value) { o.First = append(o.First, r.ref(v)) }) },
		"then":  func(v value) { r.list(v, func(v value) { o.Then = append(o.Then, r.ref(v)) }) },
	})
	if o.First == nil || o.Then == nil {
		r.fail(v, `an entry of order needs both "first" and "then"`)
	}
	return o
}

func (r *reader) ref(v value) Ref {
	target, err := addrs.ParseTarget(strings.TrimSpace(r.text(v)))
	if err != nil {
		r.fail(v, "%v", err)
	}
	return Ref{Target: target, Line: v.Line}
}

// SupplyHint returns the YAML that declares a supplier, for the user to paste.
// Each kind is written KIND.GROUP.
func SupplyHint(by string, kinds, namespaces []string) string {
	type entry struct {
		By         string   `yaml:"by"`
		Kinds      []string `yaml:"kinds,omitempty,flow"`
		Namespaces []string `yaml:"namespaces,omitempty,flow"`
	}
	var b strings.Builder
	enc := yaml.NewEncoder(&b)
	enc.SetIndent(2)
	// Strings always encode, and a strings.Builder takes every write.
	_ = enc.Encode(map[string][]entry{"supplies": {{by, kinds, namespaces}}})
	_ = enc.Close()
	return b.String()
}
