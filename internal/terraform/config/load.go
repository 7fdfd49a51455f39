package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/textfile"
)

// Limits on the tree of modules, far above real use.
const (
	maxModuleDepth = 64
	maxNodes       = 1_000_000
	// maxExpressions keeps the syntax of all files within about 2 GB.
	maxExpressions = 4_000_000
)

// Folder is a root module on disk.
type Folder struct {
	Dir string
	// DataDir is where init installs modules, if not in .terraform. It is absolute, or relative to Dir.
	DataDir string
	// Tofu says to read .tofu files.
	Tofu bool
}

// Load reads the root module, and the modules that it calls. Invalid HCL is a *SyntaxError.
func (f Folder) Load() (*Config, error) {
	dir, tofu := f.Dir, f.Tofu
	l := &loader{
		Config:  &Config{Dir: dir, Tofu: tofu, modules: map[addrs.Module]*Module{}, byFile: map[string][]*Node{}},
		sources: map[string]*source{}, installed: f.installedModules(),
	}
	root, err := l.loadSource(".")
	if err != nil {
		return nil, err
	}
	if root.files == 0 {
		return nil, fmt.Errorf("%s holds no Terraform configuration: name the folder of a root module", dir)
	}
	l.Root, l.Backend = &Module{Dir: ".", source: root}, cmp.Or(root.backend, "local")
	if err := l.populate(l.Root, ""); err != nil {
		return nil, err
	}
	l.link()
	return l.Config, nil
}

type loader struct {
	*Config
	sources map[string]*source
	// installed maps a call's path, such as "eks.kms", to the folder that init gave it.
	installed map[string]string
	// blocks and expressions are counted against their limits.
	blocks, expressions int
}

// installedModules reads init's manifest. Without one, only local modules are found.
func (f Folder) installedModules() map[string]string {
	text, err := textfile.Read(Resolve(f.Dir, filepath.Join(cmp.Or(f.DataDir, ".terraform"), "modules", "modules.json")), MaxFileSize)
	var manifest struct {
		Modules []struct{ Key, Dir string }
	}
	if err != nil || json.Unmarshal(text, &manifest) != nil {
		return nil
	}
	installed := map[string]string{}
	for _, module := range manifest.Modules {
		installed[module.Key] = filepath.ToSlash(module.Dir)
	}
	return installed
}

// populate makes the nodes of a module and of all that it calls.
func (l *loader) populate(m *Module, key string) error {
	l.modules[m.Path], l.order = m, append(l.order, m)
	m.Variables, m.Locals, m.Outputs, m.Actions = map[string]*Node{}, map[string]*Node{}, map[string]*Node{}, map[string]*Node{}
	m.Resources, m.Children, m.providers = map[addrs.Resource]*Node{}, map[string]*Module{}, map[providerName]*Node{}
	m.Moves, m.Forgets = m.source.moves, m.source.forgets
	if l.blocks += 1 + len(m.source.declarations); l.blocks > maxNodes {
		return fmt.Errorf("the configuration has more than %d blocks over all its module calls, which is past tfsplit's limit", maxNodes)
	}
	for _, d := range m.source.declarations {
		n := &Node{Kind: d.kind, Module: m, Declaration: d.Declaration}
		m.nodes = append(m.nodes, n)
		switch d.kind {
		case Resource:
			m.Resources[d.Resource] = n
		case Variable:
			m.Variables[d.Name] = n
			if m.Call != nil {
				n.Argument = m.Call.Body.Attributes[d.Name]
			}
		case Local:
			m.Locals[d.Name] = n
		case Output:
			m.Outputs[d.Name] = n
		case Action:
			m.Actions[d.Name] = n
		case Provider:
			name := parseProviderName(d.Name)
			m.providers[name], n.ProviderType = n, m.providerType(name.local)
		case Call:
			if err := l.call(n, strings.TrimPrefix(key+"."+d.Name, ".")); err != nil {
				return err
			}
		case Done:
		}
	}
	return nil
}

func (l *loader) call(call *Node, key string) error {
	parent := call.Module
	child := &Module{Path: parent.Path.Child(call.Name), Parent: parent, Call: call, Dir: l.installed[key]}
	child.Done = &Node{Kind: Done, Module: parent, Declaration: call.Declaration, Child: child}
	call.Child, parent.Children[call.Name], parent.nodes = child, child, append(parent.nodes, child.Done)
	if child.Path.Depth() > maxModuleDepth {
		return fmt.Errorf("%s:%d: module calls nest more than %d deep: does a module call itself, perhaps through a link?",
			call.Range.Filename, call.Range.Start.Line, maxModuleDepth)
	}
	address := strings.ReplaceAll(literalString(call.Attribute("source")), `\`, "/")
	local := strings.HasPrefix(address, "./") || strings.HasPrefix(address, "../")
	if local {
		child.Dir = l.withoutLinks(path.Join(parent.Dir, address), l.installed[key])
	}
	if child.source = l.sources[child.Dir]; child.source == nil && child.Dir != "" {
		loaded, err := l.loadSource(child.Dir)
		switch {
		case errors.Is(err, fs.ErrNotExist) && local:
			return syntaxError(call.Range, "Unreadable module", fmt.Sprintf("The folder %s of %s does not exist.", child.Dir, call))
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return err
		}
		l.sources[child.Dir], child.source = loaded, loaded
	}
	if child.source == nil {
		child.Missing, child.source = true, newSource()
	}
	return l.populate(child, key)
}
