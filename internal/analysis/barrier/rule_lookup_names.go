package barrier

import (
	"slices"
	"strings"

	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/eval"
)

// namesakes finds a new resource of the same type that has the name or the tags that are asked for.
// A type such as a_thing_part is asked for by the name of its a_thing, which its parts refer to.
func namesakes(f *facts, l lookup) found {
	if l.answered || f.memberOf[l.Instance] != nil {
		return found{}
	}
	asked, own := identityArguments(l.Instance), l.Address.Resource.Type
	var named []*eval.Instance
	for name := own; len(named) == 0 && strings.Contains(name, "_"); name = name[:strings.LastIndex(name, "_")] {
		for _, c := range f.creationsOf(name).askedFor(asked) {
			if c.Node.Provider != l.Node.Provider {
				continue
			}
			// What must be filled from outside is no easier to read once it is there.
			if name == own || providers.For(c.Address.Resource).Lacks == nil {
				named = append(named, c.Instance)
			}
			if name != own {
				named = append(named, partsOf(f, c, own)...)
			}
		}
	}
	return inferred(named...)
}

func partsOf(f *facts, whole creation, partType string) (parts []*eval.Instance) {
	for _, part := range f.creationsOf(partType).all {
		if slices.Contains(part.Node.DirectReferences(), whole.Node) {
			parts = append(parts, part.Instance)
		}
	}
	return parts
}

// listedThings finds the new resources of the type that is looked for, within the same new parent.
func listedThings(f *facts, l lookup) found {
	if l.Node.IsManaged() || f.memberOf[l.Instance] != nil {
		return found{}
	}
	own := l.Address.Resource.Type
	types := append(providers.Listed(own), own)
	i := slices.IndexFunc(types, func(name string) bool { return len(f.creationsOf(name).all) > 0 })
	if i < 0 {
		return found{}
	}
	listed, candidates := types[i], f.creationsOf(types[i]).all
	parentsOf := func(i *eval.Instance) []*eval.Instance {
		return slices.DeleteFunc(append(i.ArgumentSources().Instances(), f.newBehind(i.Node.DirectReferences())...), func(parent *eval.Instance) bool {
			return parent.Address.Resource.Type == listed || parent.Node == nil || parent.Node.Provider != l.Node.Provider
		})
	}
	asked, parents := identityArguments(l.Instance), parentsOf(l.Instance)
	isList := listed != own
	if len(parents) == 0 && !l.empty || !isList && len(asked.Names) > 0 {
		candidates = f.creationsOf(listed).askedFor(asked)
	}
	var exact, possible []*eval.Instance
	for _, c := range candidates {
		within := l.empty && asked.SharesScope(c.Identity) ||
			len(parents) > 0 && slices.ContainsFunc(parentsOf(c.Instance), func(p *eval.Instance) bool { return slices.Contains(parents, p) })
		switch {
		case c.Node.Provider != l.Node.Provider || asked.Excludes(c.Identity):
		case asked.Asks(c.Identity) && (within || isList && len(parents) == 0):
			exact = append(exact, c.Instance)
		case within && (isList || len(asked.Names) == 0 && l.Node.Attribute("id") == nil):
			possible = append(possible, c.Instance)
		}
	}
	return best(func() found { return inferred(exact...) }, func() found { return inferred(possible...) })
}
