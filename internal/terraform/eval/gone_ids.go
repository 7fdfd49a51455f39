package eval

// This file finds the objects that must go because they hold the id of another that does. Suppose that the number of
// subnets is not known, that each subnet goes in any case, and that a server is in the first:
//
//	subnet_id = aws_subnet.this[0].id
//
// The server's subnet_id in the state names a subnet that will be gone. However many subnets there turn out to be, the
// argument is then unknown or different, and either replaces the server.

import (
	"slices"
	"strconv"

	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/config"
)

// holdsIDOfGoneObject reports whether an argument takes an id from a block, and has at the same place in the state the
// id of an object of that block that must go.
func (i *Instance) holdsIDOfGoneObject(name string) bool {
	configured := i.configuredInstance().argument(name)

	return configured != nil && !i.Node.IgnoresPartOf(name) && i.forecast.holdsGoneID(configured, i.Before()[name])
}

// holdsGoneID is holdsIDOfGoneObject for a part of an argument. stored is that part as decoded JSON.
func (f *Forecast) holdsGoneID(configured *value, stored any) bool {
	if configured.kind == kindObject {
		return slices.ContainsFunc(configured.keys, func(key string) bool {
			return f.holdsGoneID(configured.attribute(key), jsonChild(stored, key))
		})
	}

	if configured.kind == kindList && !configured.isSet {
		for n, item := range configured.items {
			if f.holdsGoneID(item, jsonChild(stored, strconv.Itoa(n))) {
				return true
			}
		}
		return false
	}

	var blocks []*config.Node
	for _, origin := range configured.allOrigins().sources().Origins {
		if origin.Attribute == "id" && origin.Via == nil {
			blocks = append(blocks, origin.Instance.Node)
		}
	}

	mayStay := func(object *Instance) bool { return !object.MustGo() }
	for _, block := range lists.Distinct(blocks) {
		index := f.idIndexOf(block)
		for _, id := range index.idsIn(StringsIn(stored)) {
			if !slices.ContainsFunc(index.objects[id], mayStay) {
				return true
			}
		}
	}

	return false
}

// configuredInstance returns the instance itself or, if its key is undecided, the one with the unknown key.
func (i *Instance) configuredInstance() *Instance {
	if !i.IsKeyUndecided() {
		return i
	}

	for _, other := range i.forecast.Instances(i.Node) {
		if other.Address.HasUnknownKey() && other.Address.MayEqual(i.Address) {
			return other
		}
	}

	return i
}

// idIndex finds the instances of one block by the ids that they have in the state.
type idIndex struct {
	objects map[string][]*Instance
	lengths []int
}

// idIndexOf returns the index of a block.
//
// A new object may get its old id again. So this leaves out an id that a value may also have from a known source: one
// that is part of an instance key, or that is the object's configured name.
func (f *Forecast) idIndexOf(block *config.Node) idIndex {
	// A shorter id may be part of another text by chance.
	const minLength = 8

	if cached, ok := f.cache.idIndexes[block]; ok {
		return cached
	}

	index := idIndex{objects: map[string][]*Instance{}}
	for _, instance := range f.Instances(block) {
		id, _ := instance.Before()["id"].(string)
		isID := func(argument string) bool { return instance.Before()[argument] == id }

		if len(id) >= minLength && !slices.ContainsFunc(block.Arguments(), isID) {
			index.objects[id] = append(index.objects[id], instance)
			index.lengths = append(index.lengths, len(id))
		}
	}
	index.lengths = lists.Distinct(index.lengths)

	for _, id := range index.idsIn(f.storedKeys()) {
		delete(index.objects, id)
	}
	f.cache.idIndexes[block] = index

	return index
}

// idsIn returns the ids that are part of any of some texts.
func (index idIndex) idsIn(texts []string) []string {
	var ids []string
	for _, text := range texts {
		for _, length := range index.lengths {
			for start := 0; start+length <= len(text); start++ {
				if part := text[start : start+length]; index.objects[part] != nil {
					ids = append(ids, part)
				}
			}
		}
	}

	return ids
}

// storedKeys returns every key of a for_each that the state has, of a resource or of a module.
func (f *Forecast) storedKeys() []string {
	if f.cache.storedKeys != nil {
		return f.cache.storedKeys
	}

	var keys []string
	for _, object := range f.run.Prior {
		text, _ := object.Address.Key.Text()
		keys = append(keys, text)

		for module := object.Address.Module; !module.IsRoot(); module = module.Parent() {
			text, _ = module.Key().Text()
			keys = append(keys, text)
		}
	}
	f.cache.storedKeys = lists.Distinct(keys)

	return f.cache.storedKeys
}
