package eval

import (
	"fmt"
	"maps"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfsplit/internal/terraform/config"
)

// Assignment is a -var-file argument (File, relative to the root module), or else a -var argument.
type Assignment struct {
	File        string
	Name, Value string
}

// readAssignments finds what each root variable is given, by the engine's precedence.
func (f *Forecast) readAssignments() error {
	f.assigned = map[string]hclsyntax.Expression{}
	var all []Assignment
	for name := range f.config.Root.Variables {
		if text, ok := f.evidence.Environment[name]; ok {
			all = append(all, Assignment{Name: name, Value: text})
		}
	}
	for _, file := range config.AutomaticVarFiles(f.config.Dir) {
		all = append(all, Assignment{File: file})
	}
	for _, a := range append(all, f.evidence.Assignments...) {
		if a.File != "" {
			values, err := config.ReadVarFile(f.config.Dir, a.File)
			if err != nil {
				return fmt.Errorf("reading variables: %w", err)
			}
			maps.Copy(f.assigned, values)
			continue
		}
		variable := f.config.Root.Variables[a.Name]
		if variable == nil {
			return fmt.Errorf("--var names %q, which the root module does not declare", a.Name)
		}
		// Text is HCL only for a variable whose declared type is not primitive.
		f.assigned[a.Name] = &hclsyntax.LiteralValueExpr{Val: cty.StringVal(a.Value)}
		if variable.Attribute("type") != nil && !f.typeOf(variable).constraint.IsPrimitiveType() && config.CheckNesting([]byte(a.Value)) == nil {
			expr, diags := hclsyntax.ParseExpression([]byte(a.Value), variable.Range.Filename, variable.Range.Start)
			if diags.HasErrors() {
				return fmt.Errorf("the value given for the variable %q is not a valid expression of its type", a.Name)
			}
			f.assigned[a.Name] = expr
		}
	}
	return nil
}

func (s *scope) variable(node *config.Node) *value {
	f := s.forecast
	var given *value
	switch {
	case node.Argument != nil:
		given = frame{scope: s.parent, repeat: s.repetition}.eval(node.Argument.Expr)
	case s.parent != nil:
	case f.hasVariable(node.Name):
		given = fromJSON(f.run.Variables[node.Name])
	case f.assigned[node.Name] != nil:
		given = frame{scope: s}.eval(f.assigned[node.Name])
	}
	fallback := node.Attribute("default")
	notNullable := node.Attribute("nullable") != nil && !node.Flag("nullable")
	if fallback != nil && (given == nil || notNullable && given.isNull()) {
		given = frame{scope: s}.eval(fallback)
	}
	if given == nil {
		return doubtful(Doubt{Why: node.String() + " was given no value", At: node.Range, Kind: NoValue, Variable: node}).marked(declaredMarks(node))
	}
	return f.asDeclared(node, given)
}

func (f *Forecast) hasVariable(name string) bool {
	_, ok := f.run.Variables[name]
	return ok
}
