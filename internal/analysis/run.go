package analysis

import (
	"math"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/project"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/splitter"
)

// describeRun returns how the stages are to be run: the user's options, and what the configuration
// demands of a runner. It holds the name of each value from a flag, and never the value.
func (a *Analysis) describeRun() splitter.Run {
	request := a.request
	run := splitter.Run{
		Dir:           filepath.ToSlash(filepath.Clean(request.Dir)),
		Environment:   request.Environment,
		Engine:        request.EngineName(),
		EngineVersion: a.source.plan().Version,
		Terragrunt:    request.IsUnit(),
		Workspace:     request.CurrentWorkspace(),
		Backend:       a.config.Backend,
		BackendConfig: backendInputs(request.BackendConfig),
		Variables:     variableInputs(request.Variables, a.config.Root),
		Ephemeral:     ephemeralVariables(a.config.Root),
		Replace:       request.replaceAddresses(),
		StaleTokens:   slices.ContainsFunc(a.config.Nodes, takesCredentialFromDataSource),
		Targets:       request.TargetAddresses(),
		Policy:        request.Policy,
		Parallelism:   request.Parallelism,
		LockTimeout:   request.LockTimeout,
		WaitSeconds:   int(math.Ceil(request.Wait.Seconds())),
		Pipeline:      request.Pipeline,
	}
	run.PlanWritesFiles = slices.ContainsFunc(a.config.Nodes, writesFileWhilePlanning)
	run.Pipeline.AllowLocalState = slices.Contains(request.Allow, splitter.CheckLocalState)
	request.markSettings(&run)

	// The stages of `tfsplit check` are for any empty environment, and not for the state that these arguments chose.
	if a.source.basis() == splitter.FromPlan {
		given := project.ArgumentsFromEnvironment(request.Command, request.Env)
		run.VariablesFromEnvironment = len(given.Variables) > 0
		run.BackendFromEnvironment = len(given.BackendConfig) > 0
	}

	return run
}

func backendInputs(arguments []string) []splitter.Input {
	var inputs []splitter.Input
	for _, argument := range arguments {
		input := splitter.Input{File: filepath.ToSlash(argument)}
		if name, _, isPair := project.BackendSetting(argument); isPair {
			input = splitter.Input{Name: name}
		}
		inputs = append(inputs, input)
	}

	return inputs
}

func variableInputs(variables []project.Variable, root *config.Module) []splitter.Input {
	var inputs []splitter.Input
	for _, variable := range variables {
		inputs = append(inputs, splitter.Input{
			File:       filepath.ToSlash(variable.File),
			Name:       variable.Name,
			Expression: takesExpression(root.Variables[variable.Name]),
		})
	}

	return inputs
}

// takesExpression reports whether Terraform parses a -var for this variable as an expression. It does
// so for every declared type but the primitive ones. variable may be nil.
func takesExpression(variable *config.Node) bool {
	if variable == nil || variable.Attribute("type") == nil {
		return false
	}

	keyword := hcl.ExprAsKeyword(variable.Attribute("type"))

	return !slices.Contains([]string{"string", "number", "bool"}, keyword)
}

func ephemeralVariables(root *config.Module) []string {
	var names []string
	for name, variable := range root.Variables {
		if variable.IsTrue("ephemeral") {
			names = append(names, name)
		}
	}
	slices.Sort(names)

	return names
}

func writesFileWhilePlanning(node *config.Node) bool {
	return node.Kind == config.Resource && providers.WritesWhilePlanning(node.Resource, node.Arguments())
}

// takesCredentialFromDataSource reports whether a node is a provider that gets a credential from a
// data source. A saved plan holds what the data source read, and such credentials expire.
func takesCredentialFromDataSource(node *config.Node) bool {
	if node.Kind != config.Provider {
		return false
	}

	found := false
	config.WalkDependencies(node.Module.References(credentialsOf(node)...), func(dependency *config.Node) bool {
		if dependency.Kind == config.Resource && dependency.Resource.Mode == addrs.Data {
			found = true
		}

		return dependency.Kind != config.Resource && dependency.Kind != config.Call
	})

	return found
}

var credentialName = regexp.MustCompile(`token|password|secret|access_key|credentials`)

// credentialsOf returns the expressions in a provider block that may give it a credential.
func credentialsOf(provider *config.Node) []hclsyntax.Expression {
	clusterSettings := providers.ForProvider(provider.ProviderType).ClusterSettings

	var credentials []hclsyntax.Expression
	_ = hclsyntax.VisitAll(provider.Body, func(syntax hclsyntax.Node) hcl.Diagnostics {
		switch syntax := syntax.(type) {
		case *hclsyntax.Attribute:
			// A whole group of settings may come from one value, as in kubernetes = local.cluster.
			_, isWrittenOut := syntax.Expr.(*hclsyntax.ObjectConsExpr)
			isWholeGroup := syntax.Name == clusterSettings && !isWrittenOut
			if isWholeGroup || credentialName.MatchString(syntax.Name) {
				credentials = append(credentials, syntax.Expr)
			}

		case *hclsyntax.ObjectConsExpr:
			for _, item := range syntax.Items {
				if credentialName.MatchString(config.KeyName(item.KeyExpr)) {
					credentials = append(credentials, item.ValueExpr)
				}
			}
		}

		return nil
	})

	return credentials
}
