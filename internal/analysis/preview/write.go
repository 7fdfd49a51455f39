package preview

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"tfsplit/internal/project"
	"tfsplit/internal/terraform/cli"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/textfile"
)

// folders are absolute paths, with forward slashes.
type folders struct {
	// root is the original root module, and cwd is what the engine calls it, perhaps through a link.
	root, cwd string
	// tree is the top of the mirror.
	tree string
}

// Write lays the copy out in an empty, private folder. state is what "state pull" printed.
func (p *Plan) Write(scratch string, root *project.Root, state []byte) (cli.Copy, error) {
	dir, err := project.PhysicalPath(root.WorkDir)
	if err != nil {
		return cli.Copy{}, err
	}
	if p.scratch, err = project.PhysicalPath(scratch); err != nil {
		return cli.Copy{}, err
	}
	if state, err = p.trimState(state); err != nil {
		return cli.Copy{}, err
	}
	m := &mirror{filepath.Join(p.scratch, "tree"), map[string]bool{}}
	c := cli.Copy{Dir: m.at(dir), DataDir: filepath.Join(p.scratch, "data")}
	installed, err := p.writeDataDir(c.DataDir, root, m)
	if err != nil {
		return cli.Copy{}, err
	}
	cwd := dir
	if named, err := project.PhysicalPath(root.Env["PWD"]); err == nil && named == dir && filepath.IsAbs(root.Env["PWD"]) {
		cwd = root.Env["PWD"]
	}
	var w *rewriter
	w, c.Targets = p.rewrite(folders{filepath.ToSlash(dir), filepath.ToSlash(cwd), filepath.ToSlash(m.top)})
	files, err := w.files()
	if err != nil {
		return cli.Copy{}, err
	}
	for name, text := range files {
		if err := m.write(filepath.Join(config.Resolve(dir, installed[path.Dir(name)]), path.Base(name)), []byte(text)); err != nil {
			return cli.Copy{}, err
		}
	}
	if workspace := root.CurrentWorkspace(); workspace != project.DefaultWorkspace {
		dir = filepath.Join(dir, "terraform.tfstate.d", workspace)
	}
	// Links to the user's own state would have the copy's state written over it.
	localState := filepath.Join(dir, "terraform.tfstate")
	c.State = state
	c.LocalState = m.at(localState)
	return c, errors.Join(m.remove(localState), m.remove(localState+".backup"))
}

// files returns the text of each file that the copy changes or adds.
func (w *rewriter) files() (map[string]string, error) {
	files := map[string]string{}
	w.originals = map[string][]byte{}
	for name := range w.edits {
		text, err := textfile.Read(config.Resolve(w.Config.Dir, name), config.MaxFileSize)
		if err == nil {
			files[name], err = w.apply(name, text)
		}
		if w.originals[name] = text; err != nil {
			return nil, err
		}
	}
	for name, blocks := range w.added {
		files[name] = strings.Join(blocks, "\n\n") + "\n"
	}
	return files, nil
}

// writeDataDir shares the original's providers and modules, and not its backend. For
// the folder of each module it returns the one that init recorded, with links resolved.
func (p *Plan) writeDataDir(dataDir string, root *project.Root, m *mirror) (map[string]string, error) {
	var manifest struct{ Modules []map[string]string }
	text, err := os.ReadFile(root.DataPath("modules", "modules.json"))
	if err == nil {
		err = json.Unmarshal(text, &manifest)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	byKey := map[string]string{}
	for _, module := range manifest.Modules {
		if byKey[module["Key"]] = module["Dir"]; filepath.IsAbs(module["Dir"]) {
			module["Dir"] = m.at(module["Dir"])
		}
	}
	installed, keys := map[string]string{".": "."}, map[*config.Module]string{}
	for _, module := range p.Config.Modules()[1:] {
		keys[module] = strings.TrimPrefix(keys[module.Parent]+"."+module.Call.Name, ".")
		installed[path.Clean(module.Dir)] = byKey[keys[module]]
	}
	providers, err := filepath.Abs(root.DataPath("providers"))
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(providers); err == nil {
		if err := errors.Join(os.Mkdir(dataDir, 0o700), os.Symlink(providers, filepath.Join(dataDir, "providers"))); err != nil {
			return nil, err
		}
	}
	text, err = json.Marshal(manifest)
	return installed, errors.Join(err,
		os.MkdirAll(filepath.Join(dataDir, "modules"), 0o700),
		os.WriteFile(filepath.Join(dataDir, "modules", "modules.json"), text, 0o600),
		os.WriteFile(filepath.Join(dataDir, "environment"), []byte(root.CurrentWorkspace()), 0o600),
	)
}
