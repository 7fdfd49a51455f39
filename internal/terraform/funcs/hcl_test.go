package funcs_test

import (
	"reflect"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/customdecode"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"tfsplit/internal/terraform/funcs"
)

// hclFunctions lets HCL's own evaluator reach the library as the forecast does, through Call and Convert.
func hclFunctions(dir string) map[string]function.Function {
	functions := map[string]function.Function{"convert": convertFunc()}
	for name, f := range funcs.Library(funcs.Files{Dir: dir, Home: "/home/someone"}) {
		functions[name] = function.New(&function.Spec{
			VarParam: &anyValue,
			Type:     function.StaticReturnType(cty.DynamicPseudoType),
			Impl:     func(args []cty.Value, _ cty.Type) (cty.Value, error) { return funcs.Call(f, args) },
		})
		functions["core::"+name] = functions[name]
	}
	return functions
}

var anyValue = function.Parameter{
	Type:             cty.DynamicPseudoType,
	AllowNull:        true,
	AllowDynamicType: true,
	AllowMarked:      true,
}

// constraint is the second argument of convert, which is a type and not a
// value. Unlike HCL's own, it takes optional attributes and their defaults.
type constraint struct {
	ty       cty.Type
	defaults *typeexpr.Defaults
}

func convertFunc() function.Function {
	var capsule cty.Type
	decode := func(expr hcl.Expression, _ *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
		ty, defaults, diagnostics := typeexpr.TypeConstraintWithDefaults(expr)
		return cty.CapsuleVal(capsule, &constraint{ty: ty, defaults: defaults}), diagnostics
	}
	capsule = cty.CapsuleWithOps("type constraint", reflect.TypeFor[constraint](), &cty.CapsuleOps{
		ExtensionData: func(key any) any {
			if key == customdecode.CustomExpressionDecoder {
				return customdecode.CustomExpressionDecoderFunc(decode)
			}
			return nil
		},
	})
	return function.New(&function.Spec{
		Params: []function.Parameter{anyValue, {Type: capsule}},
		Type:   function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			value, wanted := args[0], args[1].EncapsulatedValue().(*constraint)
			if wanted.defaults != nil {
				value = wanted.defaults.Apply(value)
			}
			return funcs.Convert(value, wanted.ty)
		},
	})
}
