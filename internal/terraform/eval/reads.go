package eval

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/terraform/config"
)

// FileRead is a function call that reads a file, such as file or templatefile.
type FileRead struct {
	Node *config.Node

	// Instance is nil unless the call is in the arguments of a resource.
	Instance *Instance

	At hcl.Range

	// Path is the value of the call's argument. It may be secret, so it must not be shown.
	Path string

	// PathDoubts says why Path is empty, if the forecast could not evaluate the path.
	PathDoubts []Doubt

	// Missing is set if the call fails because the file does not exist.
	Missing bool

	// PathFrom holds the nodes that the path refers to. It is only set if the file is missing.
	PathFrom []*config.Node
}

// FileReads returns the file reads in the nodes that Terraform did not plan. With
// includePlanned, it returns those in all nodes.
func (f *Forecast) FileReads(includePlanned bool) []FileRead {
	isWanted := func(node *config.Node) bool {
		return includePlanned || !f.Planned(node)
	}

	// Reads are recorded as a side effect of evaluation.
	fileFunctions := newCallFinder(readsFile)
	for _, node := range f.config.Nodes {
		if node.Kind == config.Completion || node.Kind == config.Call {
			continue
		}
		if isWanted(node) && fileFunctions.foundIn(node) {
			f.evalNode(node)
		}
	}

	var reads []FileRead
	for _, read := range f.reads {
		if isWanted(read.Node) {
			reads = append(reads, read)
		}
	}

	return reads
}

// evalNode evaluates all arguments of a node, in every instance.
func (f *Forecast) evalNode(node *config.Node) {
	switch node.Kind {
	case config.Resource:
		for _, instance := range f.Instances(node) {
			instance.argumentOrigins(instance.argumentNames())
		}

	case config.Provider:
		f.Provider(node)

	default:
		for _, s := range f.scopesOf(node.Module) {
			s.valueOf(node)
		}
	}
}

// readsFile reports whether the first argument of a function is the path of a file.
func readsFile(function string) bool {
	if function == "templatefile" {
		return true
	}

	return strings.HasPrefix(function, "file") && function != "fileset"
}

// noteFileRead records a call that reads a file, for evalTopLevel to pick up.
func (ev evaluator) noteFileRead(call *hclsyntax.FunctionCallExpr, path, result *value) {
	if text, ok := path.asString(); ok {
		ev.forecast.currentReads = append(ev.forecast.currentReads, FileRead{Path: text, At: call.Range()})
	} else if doubts := path.allOrigins().sources().Doubts; len(doubts) > 0 {
		ev.forecast.currentReads = append(ev.forecast.currentReads, FileRead{PathDoubts: doubts, At: call.Range()})
	}

	if result.kind != kindFailed {
		return
	}

	// The missing file may be one that a template reads. That inner call has then set
	// PathFrom already.
	if missing := result.failure.missingFile; missing != nil && missing.PathFrom == nil {
		missing.PathFrom = ev.module.References(call.Args[0])
	}
}

// recordRead attributes a read to a node, and to an instance if that is not nil.
func (f *Forecast) recordRead(read FileRead, node *config.Node, instance *Instance) {
	read.Node = node
	read.Instance = instance
	f.reads = append(f.reads, read)
}

// missingFileValue returns the failure of a call whose file does not exist.
func missingFileValue(path string, at hcl.Range) *value {
	v := failedValue(at, "it reads a file that is not there")
	v.failure.missingFile = &FileRead{Path: path, At: at, Missing: true}

	return v
}
