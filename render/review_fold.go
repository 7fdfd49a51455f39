package render

import (
	"cmp"
	"slices"
	"strings"

	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/splitter"
)

// This file folds long lists of changes into fewer lines. No change is left out: a line such as
// "+ module.network: 12 resources" counts those that it does not name.

// foldLevel says which changes may share a line. Each level folds more than the one before.
type foldLevel int

const (
	byInstance foldLevel = iota
	byBlock
	byType
	byModule
	// byTopModule is the last level at which the changes on a line differ only in their address.
	byTopModule
	// byAction folds the changes of a top-level module that have the same action. Any level above it folds a whole
	// changeList into one line.
	byAction
)

// Even where there is space, more than a few instances of a block share a line, and so do more than a
// few equal updates in a top-level module.
const (
	fewInstances = 3
	fewUpdates   = 5
)

// groupName names the part of the configuration that has an address. For module.a.module.b.x.y[0],
// that is module.a.module.b.x.y by block, module.a.module.b.x.* by type, then module.a.module.b, and
// at last module.a.
func (level foldLevel) groupName(address string) string {
	if level == byInstance {
		return address
	}
	if level == byBlock {
		return addrs.BlockOf(address)
	}
	if level >= byTopModule {
		return topModule(address)
	}

	// The stage plan has been validated, so the address can be parsed.
	target, _ := addrs.ParseTarget(address)
	block := addrs.Instance(target).Block()
	if level == byModule && !block.Module.IsRoot() {
		return block.Module.String()
	}

	block.Resource.Name = "*"

	return block.String()
}

// finestSharedLevel returns the first level that gives some changes of a top-level module one name.
func finestSharedLevel(changes []splitter.Change) foldLevel {
	for level := byBlock; level < byTopModule; level++ {
		name := level.groupName(changes[0].Address)
		hasOtherName := func(change splitter.Change) bool { return level.groupName(change.Address) != name }

		if !slices.ContainsFunc(changes, hasOtherName) {
			return level
		}
	}

	return byTopModule
}

// narrowPattern turns a name such as "aws_subnet.*" into "aws_subnet.private_*", if the names of all
// the blocks start with the same few letters.
func narrowPattern(pattern string, changes []splitter.Change) string {
	const minPrefix = 3

	var prefix []rune
	for i, change := range changes {
		target, _ := addrs.ParseTarget(change.Address)
		name := addrs.Instance(target).Resource.Name
		if i == 0 {
			prefix = []rune(name)
		}

		for !strings.HasPrefix(name, string(prefix)) {
			prefix = prefix[:len(prefix)-1]
		}
	}

	if len(prefix) < minPrefix {
		return pattern
	}

	return strings.TrimSuffix(pattern, "*") + string(prefix) + "*"
}

// rootModule is written where the address of a module would be.
const rootModule = "root module"

// topModule returns the module call of the root module that an address is in, or rootModule. The
// address may also be that of a provider or a named value.
func topModule(address string) string {
	rest, isInModule := strings.CutPrefix(address, "module.")
	if !isInModule {
		return rootModule
	}

	end := strings.IndexAny(rest, ".[")
	if end < 0 {
		return address
	}

	return "module." + rest[:end]
}

// changeKey has the fields of a change in a form that can be compared with ==.
type changeKey struct {
	address      string
	action       splitter.Action
	movedFrom    string
	forecast     bool
	confirmed    bool
	attributes   string
	because      splitter.ActionReason
	lostWith     string
	createsFirst bool
	forgetsOld   bool
}

func keyOfChange(change splitter.Change) changeKey {
	return changeKey{
		address:      change.Address,
		action:       change.Action,
		movedFrom:    change.MovedFrom,
		forecast:     change.Forecast,
		confirmed:    change.Confirmed,
		attributes:   strings.Join(change.Attributes, " "),
		because:      change.Because,
		lostWith:     strings.Join(change.LostWith, " "),
		createsFirst: change.CreatesFirst,
		forgetsOld:   change.ForgetsOld,
	}
}

// withoutAddress returns what a change has in common with the same change to other instances.
func (k changeKey) withoutAddress() changeKey {
	k.address = ""
	k.movedFrom = addrs.BlockOf(k.movedFrom)

	return k
}

// risk orders the changes of a stage by how much attention they need.
type risk int

const (
	mayDestroy risk = iota
	changesExisting
	onlyAdds
)

func riskOf(change splitter.Change) risk {
	switch change.Action {
	case splitter.Undecided:
		return mayDestroy
	case splitter.Create, splitter.Read:
		return onlyAdds
	default:
		return changesExisting
	}
}

// changeList has the changes of one stage that are in the same top-level module and have the same
// risk. It is folded as a whole.
type changeList struct {
	risk    risk
	changes []splitter.Change
	level   foldLevel
	// minimumLevel is set for the changes that are folded even where there is space.
	minimumLevel map[changeKey]foldLevel
	// lines has the changes of each line, at the present level.
	lines [][]splitter.Change
}

// changeListsOf returns the lists of a stage, with the riskiest first. It leaves out the deletes and
// replacements, which the review has listed as harm.
func (b *reviewBuilder) changeListsOf(stage splitter.Stage) []*changeList {
	type listKey struct {
		module string
		risk   risk
	}
	keyOf := func(change splitter.Change) listKey {
		return listKey{module: topModule(change.Address), risk: riskOf(change)}
	}
	isUpdate := func(change splitter.Change) bool { return change.Action == splitter.Update }
	isHarmless := func(change splitter.Change) bool { return !change.Action.Destroys() }

	var result []*changeList
	for _, changes := range lists.GroupBy(lists.Filter(stage.Changes, isHarmless), keyOf) {
		list := &changeList{risk: riskOf(changes[0]), changes: changes, minimumLevel: map[changeKey]foldLevel{}}
		if !b.limits.verbose {
			list.foldRepeats(changes, byBlock, fewInstances)
			list.foldRepeats(lists.Filter(changes, isUpdate), byTopModule, fewUpdates)
		}

		list.groupIntoLines()
		result = append(result, list)
	}

	slices.SortStableFunc(result, func(x, y *changeList) int { return cmp.Compare(x.risk, y.risk) })

	return result
}

// lineKey is equal for the changes that share a line.
type lineKey struct {
	name   string
	change changeKey
}

func (level foldLevel) lineKey(change splitter.Change) lineKey {
	key := lineKey{name: level.groupName(change.Address)}
	if level <= byTopModule {
		key.change = keyOfChange(change).withoutAddress()
	} else if level == byAction {
		key.change.action = change.Action
	}

	return key
}

// foldRepeats sets the minimum level of the changes of which more than a few share a line at it.
func (l *changeList) foldRepeats(changes []splitter.Change, level foldLevel, few int) {
	for _, line := range lists.GroupBy(changes, level.lineKey) {
		if len(line) <= few {
			continue
		}

		for _, change := range line {
			l.minimumLevel[keyOfChange(change)] = level
		}
	}
}

func (l *changeList) groupIntoLines() {
	l.lines = lists.GroupBy(l.changes, func(change splitter.Change) lineKey {
		return max(l.level, l.minimumLevel[keyOfChange(change)]).lineKey(change)
	})
}

// foldToFit folds one list by one level, again and again, until all fit in limit lines or each is one
// line. So no module is cut off, and a small one keeps its addresses beside a large one.
func foldToFit(all []*changeList, limit int) {
	lines := 0
	for _, list := range all {
		lines += len(list.lines)
	}

	for lines > max(limit, len(all)) {
		list := nextToFold(all)

		lines -= len(list.lines)
		list.level++
		list.groupIntoLines()
		lines += len(list.lines)
	}
}

// nextToFold returns the list that loses the least by being folded. Plain additions go first, because they matter
// least to a reviewer. A module's name still says what its resources are for, so the root module's go after those.
// Once all additions are short, it returns the longest list of any kind.
func nextToFold(all []*changeList) *changeList {
	const fewLines = 3

	keepsAName := func(list *changeList) bool {
		return list.level < byType || topModule(list.changes[0].Address) != rootModule
	}
	additions := lists.Filter(all, func(list *changeList) bool { return list.risk == onlyAdds })

	longest := longestList(additions, fewLines)
	if longest == nil {
		return longestList(all, 1)
	}

	if named := longestList(lists.Filter(additions, keepsAName), 1); named != nil {
		return named
	}

	return longest
}

// longestList returns the list with the most lines, or nil if none has more than limit.
func longestList(candidates []*changeList, limit int) *changeList {
	var longest *changeList
	for _, list := range candidates {
		if len(list.lines) > limit {
			longest, limit = list, len(list.lines)
		}
	}

	return longest
}
