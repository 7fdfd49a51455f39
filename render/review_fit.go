package render

import (
	"cmp"
	"slices"

	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/splitter"
)

// grain is what one line may stand for, from fine to coarse.
type grain int

const (
	perInstance grain = iota
	perBlock
	perType
	perModule
	perTopModule
	// perAction joins a top-level module's changes whatever their attributes, and perPart whatever their action.
	perAction
	perPart
)

// Where there is room, a few instances of a block, and a few like updates in a module, keep their addresses.
const (
	fewInstances = 3
	fewUpdates   = 5
)

// holder names the part of the configuration that holds an address at this grain.
func (g grain) holder(address string) string {
	switch g {
	case perInstance:
		return address
	case perBlock:
		return addrs.BlockOf(address)
	case perTopModule, perAction, perPart:
		return topModule(address)
	case perType, perModule:
	}
	target, _ := addrs.ParseTarget(address)
	block := addrs.Instance(target).Block()
	if g == perModule && !block.Module.IsRoot() {
		return block.Module.String()
	}
	block.Resource.Name = "*"
	return block.String()
}

func withoutAddress(c splitter.Change) splitter.Change {
	c.Address, c.MovedFrom = "", addrs.BlockOf(c.MovedFrom)
	return c
}

// part is the changes of one stage in one top-level module, joined at some grain.
type part struct {
	changes []splitter.Change
	// joinedAt is the grain at which a change is joined with its like in any case.
	joinedAt map[splitter.Change]grain
	grain    grain
	groups   [][]splitter.Change
}

func (r *reviewer) partsOf(changes []splitter.Change) []*part {
	return each(lists.GroupBy(changes, func(c splitter.Change) string { return topModule(c.Address) }), func(changes []splitter.Change) *part {
		p := &part{changes: changes, joinedAt: map[splitter.Change]grain{}}
		if r.changes != unlimited {
			p.joinMany(perBlock, fewInstances, changes)
			p.joinMany(perTopModule, fewUpdates, only(changes, func(c splitter.Change) bool { return c.Action == splitter.Update }))
		}
		p.join()
		return p
	})
}

type likeness struct {
	holder string
	change splitter.Change
}

func (p *part) joinMany(g grain, few int, changes []splitter.Change) {
	for _, group := range lists.GroupBy(changes, func(c splitter.Change) likeness { return likeness{g.holder(c.Address), withoutAddress(c)} }) {
		for _, c := range group {
			if len(group) > few {
				p.joinedAt[c] = g
			}
		}
	}
}

func (p *part) join() {
	p.groups = lists.GroupBy(p.changes, func(c splitter.Change) likeness {
		like := likeness{holder: max(p.grain, p.joinedAt[c]).holder(c.Address)}
		if p.grain <= perTopModule {
			like.change = withoutAddress(c)
		} else if p.grain == perAction {
			like.change.Action = c.Action
		}
		return like
	})
}

// fit joins the lines of the longest part, again and again, until all fit or
// each is one line. So no module is cut off, and a small one keeps its addresses.
func fit(parts []*part, limit int) {
	lines := 0
	for _, p := range parts {
		lines += len(p.groups)
	}
	for lines > max(limit, len(parts)) {
		longest := slices.MaxFunc(parts, func(a, b *part) int { return cmp.Compare(len(a.groups), len(b.groups)) })
		lines -= len(longest.groups)
		longest.grain++
		longest.join()
		lines += len(longest.groups)
	}
}
