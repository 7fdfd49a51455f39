package settings

import (
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"

	"tfsplit/internal/terraform/addrs"
)

var (
	kindPattern   = regexp.MustCompile(`^(\*|[A-Za-z][A-Za-z0-9-]*)\.([a-z0-9-]+(?:\.[a-z0-9-]+)*)$`)
	namespaceName = regexp.MustCompile(`^[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?$`)
)

func (r *reader) supply(v value) Supply {
	var s Supply
	r.mapping(v, fields{
		"by":         func(v value) { s.By = r.ref(v) },
		"kinds":      func(v value) { s.Kinds = r.kinds(v) },
		"namespaces": func(v value) { s.Namespaces = r.namespaces(v) },
	})
	switch {
	case s.By.Line == 0:
		r.fail(v, `an entry of supplies needs "by": the address of what installs the kinds or creates the namespaces`)
	case s.Kinds == nil && s.Namespaces == nil:
		r.fail(v, `an entry of supplies needs "kinds" or "namespaces"`)
	}
	return s
}

func (r *reader) installed(v value) Installed {
	var i Installed
	r.mapping(v, fields{
		"kinds":      func(v value) { i.Kinds = r.kinds(v) },
		"namespaces": func(v value) { i.Namespaces = r.namespaces(v) },
	})
	return i
}

func (r *reader) namespaces(v value) (names []string) {
	r.list(v, func(v value) {
		name := r.text(v)
		if !namespaceName.MatchString(name) {
			r.fail(v, `%q is not a namespace: a name has up to 63 lower-case letters, digits and "-"`, name)
		}
		names = append(names, name)
	})
	return names
}

func (r *reader) kinds(v value) (kinds []KindPattern) {
	r.list(v, func(v value) { kinds = append(kinds, r.kind(v)) })
	return kinds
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
		"first": func(v value) { o.First = r.refs(v) },
		"then":  func(v value) { o.Then = r.refs(v) },
	})
	if o.First == nil || o.Then == nil {
		r.fail(v, `an entry of order needs both "first" and "then"`)
	}
	return o
}

// together takes a list of addresses for a single group.
func (r *reader) together(v value) (groups [][]Ref) {
	entries, isFlat := []value{}, true
	r.list(v, func(entry value) {
		resolved, _ := r.visit(entry)
		entries, isFlat = append(entries, entry), isFlat && resolved.Kind != yaml.SequenceNode
	})
	if isFlat && len(entries) > 0 {
		entries = []value{v}
	}
	for _, entry := range entries {
		group := r.refs(entry)
		if len(group) == 0 || len(group) == 1 && !group[0].Target.Key.IsZero() {
			r.fail(entry, "an entry of together needs the addresses that share a stage, as in [helm_release.app, aws_iam_role.app]")
		}
		groups = append(groups, group)
	}
	return groups
}

func (r *reader) refs(v value) (refs []Ref) {
	r.list(v, func(v value) { refs = append(refs, r.ref(v)) })
	return refs
}

func (r *reader) ref(v value) Ref {
	target, err := addrs.ParseTarget(strings.TrimSpace(r.text(v)))
	if err != nil {
		r.fail(v, "%v", err)
	}
	return Ref{Target: target, Line: v.Line}
}
