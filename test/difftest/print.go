package difftest

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
)

// remoteState is what every data source reads. It also returns its own
// defaults, which makes it a function of its arguments that needs no provider.
const remoteState = `{
  "version": 4,
  "terraform_version": "1.5.7",
  "serial": 1,
  "lineage": "00000000-0000-0000-0000-000000000000",
  "outputs": {"region": {"value": "north", "type": "string"}},
  "resources": []
}
`

var variableTypes = map[shape]string{
	str: "string", list: "list(string)", dict: "map(string)", boolean: "bool",
	record: `object({ name = string, items = optional(list(string), ["d"]) })`,
}

func (g *generator) print() Files {
	files := Files{}
	for _, m := range g.modules() {
		var blocks, overrides []string
		if m == g.root {
			blocks = append(blocks, block(`variable "secret"`, fmt.Sprintf("default = %q", secret), "sensitive = true"))
		}
		if m.preamble != "" {
			blocks = append(blocks, m.preamble)
		}
		for _, n := range m.nodes {
			blocks = append(blocks, n.print())
			if n.overridden {
				overrides = append(overrides, n.printOverride())
			}
			if n.setInTfvars {
				files["terraform.tfvars"] += n.name + " = " + n.value.text + "\n"
			}
			if n.kind == data {
				files["remote.json"] = remoteState
			}
		}
		text := m.followRenames(blocks)
		for _, mv := range m.moves {
			text += "\n" + block("moved", "from = "+mv.from, "to = "+mv.to)
		}
		for _, removal := range m.removals {
			text += "\n" + removal
		}
		files[path.Join(m.dir, "main.tf")] = string(hclwrite.Format([]byte(text)))
		if len(overrides) > 0 {
			files[path.Join(m.dir, "override.tf")] = string(hclwrite.Format([]byte(m.followRenames(overrides))))
		}
	}
	return files
}

// followRenames joins blocks, with each reference to what has moved at its new address.
func (m *module) followRenames(blocks []string) string {
	text := strings.Join(blocks, "\n")
	for _, r := range m.renames {
		text = regexp.MustCompile(regexp.QuoteMeta(r.from)+`\b`).ReplaceAllLiteralString(text, r.to)
	}
	return text
}

func (n *node) print() string {
	keys := argument("for_each", n.repeat.keys.text)
	if n.repeat.style.isCount() {
		keys = argument("count", n.repeat.keys.text)
	}
	var dependsOn string
	if len(n.dependsOn) > 0 {
		var addresses []string
		for _, d := range n.dependsOn {
			addresses = append(addresses, d.address())
		}
		dependsOn = "depends_on = [" + strings.Join(addresses, ", ") + "]"
	}
	switch n.kind {
	case variable:
		value := argument("default", n.value.text)
		if n.setInTfvars {
			value = ""
		}
		return block(fmt.Sprintf("variable %q", n.name), argument("type", variableTypes[n.shape]), value)
	case local:
		return block("locals", argument(n.name, n.value.text))
	case output:
		return block(fmt.Sprintf("output %q", n.name), argument("value", n.value.text))
	case resource:
		return n.printResource(keys, dependsOn)
	case data:
		return block(fmt.Sprintf(`data "terraform_remote_state" %q`, n.name), keys, `backend = "local"`,
			`config = { path = "${path.root}/remote.json" }`, "defaults = { value = "+n.value.text+" }", dependsOn)
	default:
		source := "./" + n.source.dir
		if n.module.dir != "" {
			source = "." + source
		}
		lines := []string{fmt.Sprintf("source = %q", source), keys}
		for _, v := range n.source.ofKind(variable) {
			lines = append(lines, argument(v.name, n.arguments[v].text))
		}
		return block(fmt.Sprintf("module %q", n.name), append(lines, dependsOn)...)
	}
}

// argument is empty where there is no value.
func argument(name, value string) string {
	if value == "" {
		return ""
	}
	return name + " = " + value
}

func block(header string, lines ...string) string {
	lines = filter(lines, func(line string) bool { return line != "" })
	return header + " {\n" + strings.Join(lines, "\n") + "\n}\n"
}
