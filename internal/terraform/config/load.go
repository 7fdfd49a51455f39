package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"tfsplit/internal/terraform/addrs"
)

// These limits on the tree of modules are far above real use.
const (
	maxModuleDepth = 64
	maxNodes       = 1_000_000

	// maxExpressions keeps the syntax trees of all files within about 2 GB.
	maxExpressions = 4_000_000
)

// RootModule is the directory of a root module.
type RootModule struct {
	Dir string

	// DataDir is where init installs modules. It is absolute, or relative to
	// Dir. The default is .terraform.
	DataDir string

	// Tofu makes Load read the configuration as OpenTofu does, with its .tofu files.
	Tofu bool
}

// Load reads the root module and every module that it calls. The error for
// invalid HCL is a *SyntaxError. A remote module that init has not installed is
// not an error: see Module.Missing.
func (f RootModule) Load() (*Config, error) {
	config := &Config{
		Dir:           f.Dir,
		Tofu:          f.Tofu,
		modulesByPath: map[addrs.Module]*Module{},
		nodesByFile:   map[string][]*Node{},
	}

	// Without a readable manifest only local modules are found, as before init.
	manifest, _ := ReadModuleManifest(ResolvePath(f.Dir, cmp.Or(f.DataDir, ".terraform")))

	l := &loader{
		config:        config,
		sources:       map[string]*moduleSource{},
		installedDirs: map[string]string{},
	}
	for _, module := range manifest.Modules {
		l.installedDirs[module.Key] = filepath.ToSlash(module.Dir)
	}

	source, err := l.parseSource(".")
	if err != nil {
		return nil, err
	}
	if source.fileCount == 0 {
		return nil, fmt.Errorf("%s holds no Terraform configuration: name the directory of a root module", f.Dir)
	}

	config.Root = &Module{Dir: ".", source: source}
	config.Backend = cmp.Or(source.backend, "local")
	if err := l.addModule(config.Root); err != nil {
		return nil, err
	}

	config.link()

	return config, nil
}

// loader holds the state of one call of Load.
type loader struct {
	config *Config

	// sources holds each directory that has been parsed.
	sources map[string]*moduleSource

	// installedDirs holds the directory that init recorded for each Module.ManifestKey.
	installedDirs map[string]string

	nodeCount       int
	expressionCount int
}

// addModule makes the nodes of a module, and of every module that it calls.
func (l *loader) addModule(module *Module) error {
	l.nodeCount += 1 + len(module.source.declarations)
	if l.nodeCount > maxNodes {
		return fmt.Errorf(
			"the configuration has more than %d blocks over all its module calls, which is past tfsplit's limit: "+
				"split the root module",
			maxNodes)
	}

	l.config.modulesByPath[module.Path] = module
	l.config.modules = append(l.config.modules, module)

	module.Variables = map[string]*Node{}
	module.Locals = map[string]*Node{}
	module.Outputs = map[string]*Node{}
	module.Actions = map[string]*Node{}
	module.Resources = map[addrs.Resource]*Node{}
	module.Children = map[string]*Module{}
	module.providers = map[providerName]*Node{}
	module.Moves = module.source.moves
	module.Forgotten = module.source.forgets

	for _, declared := range module.source.declarations {
		node := &Node{Kind: declared.kind, Module: module, Declaration: declared.declaration}
		if err := l.addNode(node); err != nil {
			return err
		}
	}

	return nil
}

func (l *loader) addNode(node *Node) error {
	module := node.Module
	module.nodes = append(module.nodes, node)

	switch node.Kind {
	case Resource:
		module.Resources[node.Resource] = node
	case Variable:
		module.Variables[node.Name] = node
		if module.Call != nil {
			node.Argument = module.Call.Body.Attributes[node.Name]
		}
	case Local:
		module.Locals[node.Name] = node
	case Output:
		module.Outputs[node.Name] = node
	case Action:
		module.Actions[node.Name] = node
	case Provider:
		name := parseProviderName(node.Name)
		module.providers[name] = node
		node.ProviderType = module.providerTypeOf(name.local)
	case Call:
		return l.addCalledModule(node)
	}

	return nil
}

func (l *loader) addCalledModule(call *Node) error {
	parent := call.Module

	child := &Module{Path: parent.Path.Child(call.Name), Parent: parent, Call: call}
	if child.Path.Depth() > maxModuleDepth {
		return fmt.Errorf(
			"%s:%d: module calls nest more than %d deep: does a module call itself, perhaps through a link?",
			call.Range.Filename, call.Range.Start.Line, maxModuleDepth)
	}

	child.Completion = &Node{Kind: Completion, Module: parent, Declaration: call.Declaration, Child: child}
	call.Child = child
	parent.Children[call.Name] = child
	parent.nodes = append(parent.nodes, child.Completion)

	if err := l.findSource(child); err != nil {
		return err
	}

	return l.addModule(child)
}

// findSource sets the directory and the source of a called module.
func (l *loader) findSource(module *Module) error {
	call := module.Call
	address := strings.ReplaceAll(literalString(call.Attribute("source")), `\`, "/")
	isLocal := strings.HasPrefix(address, "./") || strings.HasPrefix(address, "../")

	module.Dir = l.installedDirs[module.ManifestKey()]
	if isLocal {
		module.Dir = l.resolveSymlinks(path.Join(module.Parent.Dir, address), module.Dir)
	}

	source, err := l.sourceIn(module.Dir)
	switch {
	case errors.Is(err, fs.ErrNotExist) && isLocal:
		return newSyntaxError(call.Range, "Unreadable module",
			fmt.Sprintf("The directory %s of %s does not exist.", module.Dir, call))
	case errors.Is(err, fs.ErrNotExist):
		module.Missing = true
		source = newModuleSource()
	case err != nil:
		return err
	}
	module.source = source

	return nil
}

// sourceIn parses a directory, unless an earlier call of the same module has.
// The directory is "" for a remote module that is not installed.
func (l *loader) sourceIn(dir string) (*moduleSource, error) {
	if dir == "" {
		return nil, fs.ErrNotExist
	}
	if source := l.sources[dir]; source != nil {
		return source, nil
	}

	source, err := l.parseSource(dir)
	if err != nil {
		return nil, err
	}
	l.sources[dir] = source

	return source, nil
}

// resolveSymlinks returns the name that init gives the directory of a local
// module. init follows symbolic links, and Terraform's diagnostics and
// path.module use the name that results. installedDir is the name that init
// recorded, or "" if it has not run.
func (l *loader) resolveSymlinks(dir, installedDir string) string {
	root, err := realPath(l.config.Dir)
	if err != nil {
		return dir
	}

	target, err := realPath(ResolvePath(l.config.Dir, dir))
	if err != nil || target == ResolvePath(root, dir) {
		return dir
	}

	if installedDir != "" && leadsTo(ResolvePath(root, installedDir), target) {
		return installedDir
	}

	// If the root module is itself reached through a link, ".." has two
	// meanings, and a relative name may lead elsewhere.
	relative, err := filepath.Rel(root, target)
	if err != nil || !leadsTo(ResolvePath(l.config.Dir, relative), target) {
		return filepath.ToSlash(target)
	}

	return filepath.ToSlash(relative)
}

func leadsTo(name, target string) bool {
	reached, err := realPath(name)

	return err == nil && reached == target
}

func realPath(name string) (string, error) {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}

	return filepath.EvalSymlinks(absolute)
}
