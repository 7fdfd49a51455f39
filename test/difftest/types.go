package difftest

import "fmt"

// resourceType is a type that the generator can write. Each takes a value that
// others read back, and a second one that forces a replacement.
type resourceType struct {
	name string
	// arguments returns the block's arguments, the one that holds the value first.
	arguments func(n *node) []string
	// reads are the paths of the strings that an instance offers beside its id.
	reads []string
	// option is an argument that may be left out.
	option string
}

var (
	terraformData = &resourceType{name: "terraform_data", arguments: func(n *node) []string {
		return []string{argument("input", n.value.text), argument("triggers_replace", n.replaceOn.text)}
	}}
	nullResource = &resourceType{name: "null_resource", reads: []string{".triggers.value"}, arguments: func(n *node) []string {
		return []string{argument("triggers", n.valueMap())}
	}}
	randomID = &resourceType{name: "random_id", reads: []string{".keepers.value", ".hex"}, option: `prefix = "p-"`, arguments: func(n *node) []string {
		return []string{argument("keepers", n.valueMap()), "byte_length = 8"}
	}}
	timeOffset = &resourceType{name: "time_offset", reads: []string{".triggers.value"}, option: "offset_hours = 2", arguments: func(n *node) []string {
		return []string{argument("triggers", n.valueMap()), "offset_days = 1"}
	}}
	localFile = &resourceType{name: "local_file", reads: []string{".content", ".content_md5"}, option: `file_permission = "0600"`, arguments: func(n *node) []string {
		key := `""`
		if own := n.repeat.own(); len(own) > 0 {
			key = own[0].text
		}
		return []string{
			argument("content", "jsonencode("+n.valueMap()+")"),
			fmt.Sprintf(`filename = "${path.root}/%s/%s-${md5(%s)}"`, writtenDir, n.firstName(), key),
		}
	}}
)

// writtenDir is where each local_file lies.
const writtenDir = "written"

// secret is the value of the sensitive variable, which nothing of tfsplit's may show.
const secret = "hunter2-swordfish"

// resourceType leaves local_file to the root, where an instance's key makes its name unique.
func (g *generator) resourceType(m *module) *resourceType {
	t := pick(g, []*resourceType{nullResource, nullResource, randomID, randomID, timeOffset, localFile, localFile})
	if g.chance(60) || t == localFile && m != g.root {
		return terraformData
	}
	return t
}

// valueMap holds the value, and what else forces a replacement, as a map of strings.
func (n *node) valueMap() string {
	text := "{ value = " + n.value.text
	if n.replaceOn.text != "" {
		text += ", replace = " + n.replaceOn.text
	}
	if n.holdsSecret {
		text += ", secret = var.secret"
	}
	return text + " }"
}
