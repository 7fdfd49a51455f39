package eval

import (
	"errors"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/ctystrings"

	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/funcs"
)

// concatenate joins the parts of a string template.
func (ev evaluator) concatenate(parts []*value, at hcl.Range) *value {
	if failed := firstFailure(parts); failed != nil {
		return failed
	}
	if !ev.forecast.budget.spendOnValues(parts...) {
		return tooLarge(at)
	}

	var text strings.Builder
	for _, part := range parts {
		if part.kind == kindUnknown {
			return ev.unknownString(text.String(), parts, at).addMarks(ownMarksOf(parts...))
		}

		partText, ok := part.asString()
		if !ok {
			return failedValue(at, "a template holds a value that is not a string")
		}
		text.WriteString(partText)
	}

	return stringValue(text.String()).addMarks(ownMarksOf(parts...))
}

// unknownString returns the result of a template that has an unknown part. The
// prefix is the text before the first such part.
func (ev evaluator) unknownString(prefix string, parts []*value, at hcl.Range) *value {
	// Terraform remembers only this many bytes of the prefix.
	const maxPrefix = 128

	result := unknownScalar(allOriginsOf(parts...))
	result.notNull = true
	result.prefix = ctystrings.SafeKnownPrefix(prefix[:min(len(prefix), maxPrefix)])

	for _, part := range parts {
		if text, _ := part.asString(); text != "" || part.notEmpty {
			result.notEmpty = true
			break
		}
	}

	result.fillPlaceholders = func() cty.Value {
		return ev.concatenate(allWithPlaceholders(parts), at).withPlaceholders()
	}

	return result
}

// evalTemplateJoin evaluates the %{ for } directive of a template.
func (ev evaluator) evalTemplateJoin(expr *hclsyntax.TemplateJoinExpr) *value {
	iterations := ev.eval(expr.Tuple)
	if iterations.unpack().kind != kindList {
		return ev.concatenate([]*value{iterations}, expr.Range())
	}

	return ev.concatenate(iterations.elements(), expr.Range()).addMarks(iterations.marks)
}

// renderTemplate evaluates a call of templatefile or templatestring. The variables
// may be partly unknown. The source is the path or the text of the template.
func (ev evaluator) renderTemplate(function string, source, variables *value, at hcl.Range) *value {
	variables = variables.enumerable()
	if source.kind == kindUnknown || variables.kind == kindUnknown {
		return unknownScalar(allOriginsOf(source, variables))
	}

	sourceText, ok := source.asString()
	if !ok || variables.kind != kindObject {
		return invalidArguments(function, at)
	}
	if ev.templateDepth >= maxTemplateDepth {
		return doubtValue(Doubt{Reason: "templates call each other too deeply", At: at, Kind: PastLimit})
	}

	var template hclsyntax.Expression
	var problem *value
	if function == "templatefile" {
		template, problem = ev.forecast.loadTemplate(sourceText, at)
	} else {
		template, problem = parseTemplate([]byte(sourceText), at)
	}
	if problem != nil {
		return problem
	}

	inner := evaluator{scope: ev.scope, templateDepth: ev.templateDepth + 1}
	for _, name := range variables.keys {
		inner = inner.bind(name, variables.attribute(name))
	}

	return inner.eval(template)
}

// loadTemplate reads and parses a template file. If it cannot, problem is the value
// that the call at the given range evaluates to.
func (f *Forecast) loadTemplate(path string, at hcl.Range) (template hclsyntax.Expression, problem *value) {
	if cached := f.cache.templateFiles[path]; cached != nil {
		return cached, nil
	}

	text, err := f.files.Read(path)
	if missing, ok := errors.AsType[*funcs.MissingFileError](err); ok {
		return nil, missingFileValue(missing.Path, at)
	}
	if errors.Is(err, funcs.ErrTooLarge) {
		return nil, tooLarge(at)
	}
	if err != nil {
		return nil, cannotTell(at, "the template cannot be read")
	}

	template, problem = parseTemplate(text, at)
	if problem == nil {
		f.cache.templateFiles[path] = template
	}

	return template, problem
}

// parseTemplate parses a template. If it cannot, problem is the value that the call
// at the given range evaluates to.
func parseTemplate(text []byte, at hcl.Range) (template hclsyntax.Expression, problem *value) {
	if len(text) > config.MaxFileSize || config.CheckNesting(text) != nil {
		return nil, tooLarge(at)
	}

	// Positions within the template refer to the file of the call. The template's own
	// path is a value, which may be secret.
	template, diagnostics := hclsyntax.ParseTemplate(text, at.Filename, at.Start)
	if diagnostics.HasErrors() {
		return nil, failedValue(at, "the template is not valid")
	}

	return template, nil
}
