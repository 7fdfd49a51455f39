package model

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"tfsplit/internal/kubernetes"
	"tfsplit/internal/lists"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// minFileNameLength is the length below which a file's name may be in a provisioner's command by chance.
const minFileNameLength = 4

// AbsolutePath resolves a path from the configuration against the root module. It returns "" for a path that is
// empty or not known yet.
func (m *Model) AbsolutePath(name string) string {
	path, err := filepath.Abs(config.ResolvePath(m.Config().Dir, name))
	if err != nil || kubernetes.KnownText(name) == "" {
		return ""
	}
	return path
}

// FileExists reports whether there is a file or directory at an absolute path.
func (m *Model) FileExists(path string) bool { return m.input.Reader.FileExists(path) }

// FileOf returns the absolute path of the local file that an instance such as a local_file writes or reads, or ""
// if it has none that is known.
func (m *Model) FileOf(instance *eval.Instance) string {
	argument := providers.ForResource(instance.Address.Resource).FileArgument
	if argument == "" {
		return ""
	}
	return m.AbsolutePath(ArgumentText(instance, argument))
}

// FileWriters returns the pending changes that write a local file, by its absolute path.
func (m *Model) FileWriters() map[string][]*eval.Instance { return m.fileWriters() }

func (m *Model) indexFileWriters() map[string][]*eval.Instance {
	writers := map[string][]*eval.Instance{}
	for _, instance := range m.Instances() {
		path := m.FileOf(instance)
		if path != "" && instance.IsPending() {
			writers[path] = append(writers[path], instance)
		}
	}
	return writers
}

// FileSuppliers finds what writes a file that a node reads. It prefers a resource that names the path, then the
// possible writers behind pathSources, which are the nodes that the path is built from, and last a provisioner that
// the reader depends on and whose command or arguments mention the file's name.
func (m *Model) FileSuppliers(reader *config.Node, path string, pathSources []*config.Node) Suppliers {
	writers := Proven(m.FileWriters()[m.AbsolutePath(path)]...).Without(func(writer *eval.Instance) bool {
		return writer.Node == reader || m.DependsOn(writer.Node, reader)
	})
	if !writers.IsEmpty() {
		return writers
	}

	sources := Inferred(m.PossibleFileWriters(m.AbsolutePath(path), pathSources)...)
	if !sources.IsEmpty() {
		return sources
	}

	name := filepath.Base(path)
	if reader.Kind == config.Provider || len(name) < minFileNameLength {
		return Suppliers{}
	}
	return Inferred(m.ProvisionersBefore(reader)...).Without(func(instance *eval.Instance) bool {
		// A command often takes the name from the resource's own triggers.
		arguments := eval.StringsIn(instance.After(instance.Node.Arguments()))
		return !strings.Contains(provisionerText(instance.Node)+"\n"+strings.Join(arguments, "\n"), name)
	})
}

// PossibleFileWriters returns those of the nearest pending changes behind some nodes after which the file at an
// absolute path may have appeared. The path is "" if it is not known. Such a change may write the file itself, follows one
// that may, or defers a data source that may.
//
// Any other dependency is no evidence. If the user has forgotten an input file, applying a network or a random name
// would create what one apply does not, and the file would still be missing.
func (m *Model) PossibleFileWriters(path string, nodes []*config.Node) []*eval.Instance {
	mayWrite := func(instance *eval.Instance) bool { return m.mayWriteFile(instance, path) }

	var writers []*config.Node
	config.WalkDependencies(nodes, func(node *config.Node) bool {
		if node.Kind == config.Resource && slices.ContainsFunc(m.InstancesOf(node), mayWrite) {
			writers = append(writers, node)
		}
		return true
	})

	return lists.Filter(m.forecast.NearestPending(nodes), func(change *eval.Instance) bool {
		return slices.ContainsFunc(writers, func(writer *config.Node) bool {
			isDeferredByChange := !writer.IsManaged() && m.DependsOn(writer, change.Node)
			return writer == change.Node || m.DependsOn(change.Node, writer) || isDeferredByChange
		})
	})
}

// mayWriteFile reports whether an instance is still to be applied or read, and may then write the file at a path.
func (m *Model) mayWriteFile(instance *eval.Instance, path string) bool {
	block := instance.Node
	if !instance.IsConfigured() || instance.Action() == splitter.NoOp {
		return false
	}

	runsProvisioner := block.HasCreateProvisioner() && instance.Action() != splitter.Update
	runsLocalProvisioner := runsProvisioner && hasLocalProvisioner(block)

	own := m.FileOf(instance)
	writesOtherFile := own != "" && path != "" && own != path

	return runsLocalProvisioner || (providers.MayWriteFiles(block.Resource, block.Arguments()) && !writesOtherFile)
}

func hasLocalProvisioner(resource *config.Node) bool {
	return slices.ContainsFunc(resource.Body.Blocks, func(block *hclsyntax.Block) bool {
		return block.Type == "provisioner" && slices.Contains(block.Labels, "local-exec")
	})
}

// Provisioners returns the instances whose provisioners will run, because they are created or replaced.
func (m *Model) Provisioners() []*eval.Instance { return m.provisioners() }

// ProvisionersBefore returns those of Provisioners that a node depends on.
func (m *Model) ProvisionersBefore(node *config.Node) []*eval.Instance {
	return lists.Filter(m.Provisioners(), func(instance *eval.Instance) bool {
		return m.DependsOn(node, instance.Node)
	})
}

func (m *Model) listProvisioners() []*eval.Instance {
	var instances []*eval.Instance
	for _, block := range m.ManagedBlocks() {
		if block.HasCreateProvisioner() {
			instances = append(instances, lists.Filter(m.InstancesOf(block), IsNew)...)
		}
	}
	return instances
}

// provisionerText returns the literal text and the references in a resource's nested blocks, which include its
// provisioners.
func provisionerText(resource *config.Node) string {
	var text strings.Builder
	collect := func(syntax hclsyntax.Node) hcl.Diagnostics {
		switch expr := syntax.(type) {
		case *hclsyntax.LiteralValueExpr:
			text.WriteString(expr.Val.GoString())
		case *hclsyntax.ScopeTraversalExpr:
			text.Write(hclwrite.TokensForTraversal(expr.Traversal).Bytes())
		}
		return nil
	}

	for _, block := range resource.Body.Blocks {
		_ = hclsyntax.VisitAll(block, collect)
	}
	return text.String()
}
