//go:build e2e

package difftest

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
)

// A pin is the value that a count or for_each has, in one module instance, once
// a revision is applied. With its pins, one apply can do the whole revision.

const (
	pinsOutput = "pinned_keys"
	pinsFile   = "pins.json"
)

// editBlocks returns the files after an edit of each block, nested ones too.
// The files have been parsed before.
func editBlocks(files Files, edit func(dir string, parent *hclwrite.Body, b *hclwrite.Block)) Files {
	edited := maps.Clone(files)
	for name, text := range files {
		if path.Ext(name) != ".tf" {
			continue
		}
		var visit func(*hclwrite.Body)
		visit = func(body *hclwrite.Body) {
			for _, b := range body.Blocks() {
				edit(path.Dir(name), body, b)
				visit(b.Body())
			}
		}
		file, _ := hclwrite.ParseConfig([]byte(text), name, hcl.InitialPos)
		visit(file.Body())
		edited[name] = string(file.Bytes())
	}
	return edited
}

var (
	// refusers are what can make one apply refuse a generated revision.
	refusingArguments = []string{"prevent_destroy", "precondition", "sensitive"}
	actionBlocks      = []string{"action", "action_trigger"}
)

// without takes out the blocks and arguments with these names.
func without(files Files, names ...string) Files {
	return editBlocks(files, func(_ string, parent *hclwrite.Body, b *hclwrite.Block) {
		if slices.Contains(names, b.Type()) {
			parent.RemoveBlock(b)
		}
		for _, name := range names {
			b.Body().RemoveAttribute(name)
		}
	})
}

func setArgument(b *hclwrite.Block, name, format string, args ...any) {
	b.Body().SetAttributeRaw(name, hclwrite.Tokens{{Type: hclsyntax.TokenIdent, Bytes: fmt.Appendf(nil, format, args...)}})
}

// repeated is a block with the argument that repeats it, if any.
type repeated struct {
	*hclwrite.Block
	dir, argument, keys string
}

// pinName is an expression that names the block in its module instance.
func (r repeated) pinName() string {
	return fmt.Sprintf(`"${var.module_path}%s.%s"`, r.Type(), strings.Join(r.Labels(), "."))
}

// needsPin is false for keys that come from root variables alone. One apply
// knows those, and may refuse them as sensitive.
func (r repeated) needsPin() bool {
	keys, diags := hclsyntax.ParseExpression([]byte(r.keys), "", hcl.InitialPos)
	return !diags.HasErrors() && slices.ContainsFunc(keys.Variables(), func(ref hcl.Traversal) bool { return r.dir != "." || ref.RootName() != "var" })
}

// withPaths tells each module instance its own path, and visits the resources, data sources and calls.
func withPaths(files Files, shape *outline, visit func(repeated)) Files {
	files = editBlocks(files, func(dir string, _ *hclwrite.Body, b *hclwrite.Block) {
		if !slices.Contains([]string{"resource", "data", "module"}, b.Type()) {
			return
		}
		r, key := repeated{Block: b, dir: dir}, ""
		for argument, ownKey := range map[string]string{"count": "${count.index}", "for_each": "${each.key}"} {
			if keys := b.Body().GetAttribute(argument); keys != nil {
				r.argument, r.keys, key = argument, "("+string(keys.Expr().BuildTokens(nil).Bytes())+")", ownKey
			}
		}
		if b.Type() == "module" {
			setArgument(b, "module_path", `"${var.module_path}%s[%s]."`, b.Labels()[0], key)
		}
		visit(r)
	})
	for _, dir := range shape.dirs {
		files[path.Join(dir, "module_path.tf")] = block(`variable "module_path"`, `default = ""`)
	}
	return files
}

// withPinsOutput adds a root output that holds every pin.
func withPinsOutput(files Files, shape *outline) Files {
	parts := map[string][]string{}
	files = withPaths(files, shape, func(r repeated) {
		add := func(format string, args ...any) { parts[r.dir] = append(parts[r.dir], fmt.Sprintf(format, args...)) }
		switch {
		case !r.needsPin():
		case r.argument == "count":
			add("{ (%s) = %s },", r.pinName(), r.keys)
		default:
			add("{ (%s) = { for pin_key, pin in %s : pin_key => pin } },", r.pinName(), r.keys)
		}
		switch {
		case r.Type() != "module":
		case r.argument == "":
			add("module.%s.%s,", r.Labels()[0], pinsOutput)
		default:
			add("merge([for m in module.%s : m.%s]...),", r.Labels()[0], pinsOutput)
		}
	})
	for _, dir := range shape.dirs {
		files[path.Join(dir, "pinned_keys.tf")] = block(fmt.Sprintf("output %q", pinsOutput),
			"value = merge(\n"+strings.Join(parts[dir], "\n")+"\n)", fmt.Sprint("sensitive = ", dir == "."))
	}
	return files
}

func readPins(state string) (string, error) {
	var file struct {
		Outputs map[string]struct{ Value json.RawMessage }
	}
	err := json.Unmarshal([]byte(state), &file)
	return string(file.Outputs[pinsOutput].Value), err
}

// pinned returns a revision whose keys are all known. Each expression stays in
// place, so that it has the same dependencies, and each.value is as unknown as it was.
func pinned(files Files, shape *outline, pins string) Files {
	files = withPaths(files, shape, func(r repeated) {
		pin := fmt.Sprintf(`jsondecode(file("${path.root}/%s"))[%s]`, pinsFile, r.pinName())
		switch {
		case !r.needsPin():
		case r.argument == "count":
			setArgument(r.Block, r.argument, "[%s, %s][0]", pin, r.keys)
		default:
			setArgument(r.Block, r.argument, "{ for pin_key, pin in %s : pin_key => try(%s[pin_key], pin) }", pin, r.keys)
		}
	})
	files[pinsFile] = pins
	return files
}
