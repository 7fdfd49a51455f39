package barrier

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"tfsplit/internal/kubernetes"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
)

// fileOf returns the local file that an instance is to write or read, or "" if it has none that is known.
func (f *facts) fileOf(instance *eval.Instance) string {
	if argument := providers.For(instance.Address.Resource).File; argument != "" {
		return f.cleanPath(argumentText(instance, argument))
	}
	return ""
}

func (f *facts) cleanPath(name string) string {
	path, err := filepath.Abs(config.Resolve(f.Config.Dir, name))
	if err != nil || kubernetes.Known(name) == "" {
		return ""
	}
	return path
}

func (f *facts) findWriters() map[string][]*eval.Instance {
	writers := map[string][]*eval.Instance{}
	for instance := range f.allInstances {
		if path := f.fileOf(instance); path != "" && instance.IsPending() {
			writers[path] = append(writers[path], instance)
		}
	}
	return writers
}

// fileSuppliers finds what writes a file: a resource that names it, the pending changes
// that the path comes from, or else a provisioner that the reader waits for and that names it.
func (f *facts) fileSuppliers(path string, pathFrom []*config.Node, reader *config.Node) found {
	writers := proven(f.writers()[f.cleanPath(path)]...).unless(func(writer *eval.Instance) bool {
		return writer.Node == reader || f.dependsOn(writer.Node, reader)
	})
	return best(
		func() found { return writers },
		func() found { return inferred(f.forecast.NearestPending(pathFrom)...) },
		func() found {
			return inferred(f.provisionersBehind(reader)...).unless(func(i *eval.Instance) bool {
				return reader.Kind == config.Provider || len(filepath.Base(path)) < 4 || !strings.Contains(provisionerText(i.Node), filepath.Base(path))
			})
		},
	)
}

// provisionersBehind returns the new instances with a provisioner that a node depends on.
func (f *facts) provisionersBehind(node *config.Node) (behind []*eval.Instance) {
	for _, instance := range f.provisioners() {
		if f.dependsOn(node, instance.Node) {
			behind = append(behind, instance)
		}
	}
	return behind
}

func (f *facts) findProvisioners() (provisioners []*eval.Instance) {
	for _, node := range f.Config.Nodes {
		if node.IsManaged() && node.Provisions() {
			provisioners = append(provisioners, slices.DeleteFunc(slices.Clone(f.forecast.Instances(node)), func(i *eval.Instance) bool { return !isNew(i) })...)
		}
	}
	return provisioners
}

// provisionerText returns the literal text and the references in a block's provisioners.
func provisionerText(n *config.Node) string {
	var words strings.Builder
	for _, block := range n.Body.Blocks {
		_ = hclsyntax.VisitAll(block, func(syntax hclsyntax.Node) hcl.Diagnostics {
			switch e := syntax.(type) {
			case *hclsyntax.LiteralValueExpr:
				words.WriteString(e.Val.GoString())
			case *hclsyntax.ScopeTraversalExpr:
				words.Write(hclwrite.TokensForTraversal(e.Traversal).Bytes())
			}
			return nil
		})
	}
	return words.String()
}
