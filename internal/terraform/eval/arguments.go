package eval

import (
	"slices"
	"strings"

	"tfsplit/planjson"
)

func (i *Instance) evaluate(evaluate func(frame) *value) *value {
	fr := i.frame()
	return fr.settle(i.Node, i, func() *value { return evaluate(fr) })
}

func (i *Instance) frame() frame {
	s := i.forecast.scopeAt(i.Node.Module, i.Address.Module)
	return frame{scope: s, repeat: func() repetition { return s.expand(i.Node).of(i.Address.Key) }}
}

// argument returns what the configuration sets an attribute to, or nil if it does not.
func (i *Instance) argument(name string) *value {
	v, ok := i.arguments[name]
	if ok || !i.IsConfigured() {
		return v
	}
	if slices.Contains(i.argumentNames(), name) {
		v = i.evaluate(func(fr frame) *value { return fr.argument(i.Node.Body, name) })
	}
	if i.arguments == nil {
		i.arguments = map[string]*value{}
	}
	i.arguments[name] = v
	return v
}

func (i *Instance) argumentNames() []string {
	if !i.IsConfigured() {
		return nil
	}
	return i.Node.Arguments()
}

// ArgumentSources returns what the arguments with these names are unknown
// from. With no names it takes all.
func (i *Instance) ArgumentSources(names ...string) Sources {
	if len(names) == 0 {
		names = i.argumentNames()
	}
	return i.forecast.answer(i.argumentTrail(names))
}

func (i *Instance) argumentTrail(names []string) *trail {
	var t *trail
	for _, name := range names {
		if v := i.argument(name); v != nil {
			t = t.and(v.deep())
		}
	}
	return t
}

// PathSources returns what one value, at a path of attributes within an argument, is unknown from.
func (i *Instance) PathSources(name string, path ...string) Sources {
	v := i.argument(name)
	if v == nil {
		return Sources{}
	}
	for _, attribute := range path {
		v = index(v, stringValue(attribute), i.Node.Range)
	}
	return i.forecast.answer(v.deep())
}

// After returns attributes as they will be, with kube.Placeholder for what is not
// known. Of an instance that is not planned it has only those that are configured.
func (i *Instance) After(names []string) planjson.Values {
	after := planjson.Values{}
	for _, name := range names {
		if i.hasPlannedValues() && !isWriteOnly(name) && !planjson.Marked(i.Change.AfterUnknown[name]) {
			if planned := i.Change.After[name]; planned != nil {
				after[name] = planned
			}
		} else if v := i.argument(name); v != nil && !v.isNull() {
			if confirmed := i.confirmedValue(name); confirmed != nil && !v.isWhole() && !v.deep().isDeferred() {
				v = confirmed
			}
			after[name] = i.forecast.sketchJSON(v, i.Node.Range)
		}
	}
	return after
}

// Before returns the attributes in the state, or nil if they are not at hand.
func (i *Instance) Before() planjson.Values {
	switch {
	case !i.forecast.run.HasValues:
		return nil
	case i.Confirmed != nil && i.Confirmed.Before != nil:
		return i.Confirmed.Before
	case i.Prior != nil:
		return i.Prior.Values
	case i.Change != nil:
		return i.Change.Before
	default:
		return nil
	}
}

// isWriteOnly tells by its name that neither a plan nor the state holds an argument.
func isWriteOnly(argument string) bool { return strings.HasSuffix(argument, "_wo") }

func (i *Instance) hasPlannedValues() bool { return i.Change != nil && i.Change.After != nil }
