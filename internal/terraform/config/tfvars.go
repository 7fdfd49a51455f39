package config

import (
	"os"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// AutomaticVarFiles lists the variable files that the engine reads unasked, weakest first.
func AutomaticVarFiles(dir string) []string {
	// An unreadable folder has already failed Load.
	entries, _ := os.ReadDir(dir)
	var standard, auto []string
	for _, entry := range entries {
		switch native := strings.TrimSuffix(entry.Name(), ".json"); {
		case native == "terraform.tfvars":
			standard = append(standard, entry.Name())
		case strings.HasSuffix(native, ".auto.tfvars"):
			auto = append(auto, entry.Name())
		}
	}
	return append(standard, auto...)
}

// ReadVarFile returns the assignments of a variable file, in either syntax.
func ReadVarFile(dir, name string) (map[string]hclsyntax.Expression, error) {
	text, err := readHCL(dir, name)
	if err != nil {
		return nil, err
	}
	values := map[string]hclsyntax.Expression{}
	if !strings.HasSuffix(name, ".json") {
		body, err := parseNative(text, name)
		if err != nil {
			return nil, err
		}
		if len(body.Blocks) > 0 {
			return nil, syntaxError(body.Blocks[0].Range(), "Unexpected block", "A variable file holds only lines of the form NAME = VALUE.")
		}
		for variable, attr := range body.Attributes {
			if len(attr.Expr.Variables()) > 0 {
				return nil, syntaxError(attr.SrcRange, "Variables not allowed", "The value of "+variable+" refers to something. Put text in quotes.")
			}
			values[variable] = attr.Expr
		}
		return values, nil
	}
	file, err := readJSON(text, name)
	if err != nil {
		return nil, err
	}
	attributes, diags := file.Body.JustAttributes()
	if diags.HasErrors() {
		return nil, &SyntaxError{diags}
	}
	var t translator
	for variable, attr := range attributes {
		values[variable] = t.expression(attr.Expr, asText)
	}
	return values, nil
}
