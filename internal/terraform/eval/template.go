package eval

import (
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/ctystrings"

	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/funcs"
)

// maxPrefix is as much of a template's known start as the engine keeps.
const maxPrefix = 128

func (fr frame) concatenate(parts []*value, at hcl.Range) *value {
	if f := firstFailure(parts); f != nil {
		return f
	}
	if !fr.forecast.affordable(parts...) {
		return tooLarge(at)
	}
	var text strings.Builder
	for _, part := range parts {
		if part.kind == unknown {
			v := scalarFrom(deepOf(parts...))
			v.notNull, v.prefix = true, ctystrings.SafeKnownPrefix(text.String()[:min(text.Len(), maxPrefix)])
			v.notEmpty = slices.ContainsFunc(parts, func(part *value) bool {
				s, _ := part.text()
				return s != "" || part.notEmpty
			})
			v.draft = func() cty.Value { return fr.concatenate(sketches(parts), at).sketch() }
			return v.marked(ownMarks(parts...))
		}
		s, ok := part.text()
		if !ok {
			return failedValue(at, "a template holds a value that is not a string")
		}
		text.WriteString(s)
	}
	return stringValue(text.String()).marked(ownMarks(parts...))
}

// template evaluates templatefile or templatestring, whose variables may be partly known.
func (fr frame) template(name string, source, variables *value, at hcl.Range) *value {
	const maxTemplates = 32
	text, ok := source.text()
	variables = variables.enumerable()
	switch {
	case source.kind == unknown || variables.kind == unknown:
		return scalarFrom(deepOf(source, variables))
	case !ok || variables.kind != object:
		return failedValue(at, name+" fails on its arguments")
	case fr.templates >= maxTemplates:
		return doubtful(Doubt{Why: "templates call each other too deeply", At: at, Kind: PastLimit})
	}
	expr, problem := fr.forecast.parseTemplate(name == "templatefile", text, at)
	if problem != nil {
		return problem
	}
	inner := frame{scope: fr.scope, templates: fr.templates + 1}
	for _, key := range variables.keys {
		inner = inner.with(key, variables.get(key))
	}
	return inner.eval(expr)
}

// parseTemplate returns a template, or else the value that stands for its failure.
func (f *Forecast) parseTemplate(isFile bool, source string, at hcl.Range) (hclsyntax.Expression, *value) {
	text := []byte(source)
	if isFile {
		if expr := f.templateFiles[source]; expr != nil {
			return expr, nil
		}
		var err error
		var missing *funcs.MissingFileError
		if text, err = f.files.Read(source); errors.As(err, &missing) {
			return nil, missingFile(missing.Path, at)
		} else if errors.Is(err, funcs.ErrTooLarge) {
			return nil, tooLarge(at)
		} else if err != nil {
			return nil, unsure(at, "the template cannot be read")
		}
	}
	if len(text) > config.MaxFileSize || config.CheckNesting(text) != nil {
		return nil, tooLarge(at)
	}
	// Doubts within the template point at the call: its path is a value.
	expr, diags := hclsyntax.ParseTemplate(text, at.Filename, at.Start)
	if diags.HasErrors() {
		return nil, failedValue(at, "the template is not valid")
	}
	if isFile {
		f.templateFiles[source] = expr
	}
	return expr, nil
}
