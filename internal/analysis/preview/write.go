package preview

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"

	"tfsplit/internal/project"
	"tfsplit/internal/terraform/cli"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/textfile"
)

// write lays out the copy in scratch, which is empty and private. state is what "state pull" printed.
// The state is not written here: [Terraform.PlanCopy] stores it outside the copy.
func (p *preview) write(scratch string, root *project.Root, state []byte) (cli.Copy, error) {
	rootDir, err := project.PhysicalPath(root.WorkDir)
	if err != nil {
		return cli.Copy{}, err
	}
	p.scratch, err = project.PhysicalPath(scratch)
	if err != nil {
		return cli.Copy{}, err
	}

	state, err = p.trimState(state)
	if err != nil {
		return cli.Copy{}, err
	}

	manifest, err := config.ReadModuleManifest(root.DataPath())
	if err != nil {
		return cli.Copy{}, err
	}

	tree := newMirror(filepath.Join(p.scratch, "tree"))
	dataDir := filepath.Join(p.scratch, "data")
	if err := writeDataDir(dataDir, root, manifest, tree); err != nil {
		return cli.Copy{}, err
	}

	rewritten := p.rewrite(directories{
		root:   filepath.ToSlash(rootDir),
		cwd:    filepath.ToSlash(workingDirectory(root, rootDir)),
		mirror: filepath.ToSlash(tree.top),
	})
	if err := rewritten.writeFiles(tree, rootDir, manifest); err != nil {
		return cli.Copy{}, err
	}

	// With links to the user's own state in place, the copy's state would be written over that.
	localState := localStatePath(rootDir, root.CurrentWorkspace())
	if err := errors.Join(tree.remove(localState), tree.remove(localState+".backup")); err != nil {
		return cli.Copy{}, err
	}

	return cli.Copy{
		Dir:        tree.pathOf(rootDir),
		DataDir:    dataDir,
		Targets:    rewritten.targets,
		Replace:    p.Replace,
		State:      state,
		LocalState: tree.pathOf(localState),
	}, nil
}

// workingDirectory returns the value of path.cwd in the original. Terraform takes PWD if that leads to
// the directory that it runs in, so the value may go through a link.
func workingDirectory(root *project.Root, rootDir string) string {
	pwd := root.Env["PWD"]
	if !filepath.IsAbs(pwd) {
		return rootDir
	}

	physical, err := project.PhysicalPath(pwd)
	if err != nil || physical != rootDir {
		return rootDir
	}

	return pwd
}

// localStatePath returns where Terraform keeps the state of a root module that has no backend.
func localStatePath(rootDir, workspace string) string {
	if workspace == project.DefaultWorkspace {
		return filepath.Join(rootDir, "terraform.tfstate")
	}

	return filepath.Join(rootDir, "terraform.tfstate.d", workspace, "terraform.tfstate")
}

// writeDataDir gives the copy a data directory with the original's providers, modules and workspace,
// and without its backend. The copy then needs no init.
func writeDataDir(dataDir string, root *project.Root, original config.ModuleManifest, tree *mirror) error {
	var manifest config.ModuleManifest
	for _, module := range original.Modules {
		if filepath.IsAbs(module.Dir) {
			module.Dir = tree.pathOf(module.Dir)
		}
		manifest.Modules = append(manifest.Modules, module)
	}
	if err := manifest.Write(dataDir); err != nil {
		return err
	}

	providers, err := filepath.Abs(root.DataPath("providers"))
	if err != nil {
		return err
	}
	// A configuration that uses only built-in resources has none.
	if _, err := os.Stat(providers); err == nil {
		if err := os.Symlink(providers, filepath.Join(dataDir, "providers")); err != nil {
			return err
		}
	}

	return os.WriteFile(filepath.Join(dataDir, "environment"), []byte(root.CurrentWorkspace()), 0o600)
}

// writeFiles writes each file that the copy changes or adds.
func (w *rewriter) writeFiles(tree *mirror, rootDir string, manifest config.ModuleManifest) error {
	files, err := w.fileContents()
	if err != nil {
		return err
	}

	// Terraform reads a module from the directory that init recorded, in which links are resolved.
	installedDirs := map[string]string{".": "."}
	for _, module := range w.Config.Modules() {
		if module.Parent != nil {
			installedDirs[path.Clean(module.Dir)] = manifest.Dir(module.ManifestKey())
		}
	}

	for name, content := range files {
		dir := config.ResolvePath(rootDir, installedDirs[path.Dir(name)])
		if err := tree.write(filepath.Join(dir, path.Base(name)), []byte(content)); err != nil {
			return err
		}
	}

	return nil
}

// fileContents returns the text of each file that the copy changes or adds, and keeps the originals.
func (w *rewriter) fileContents() (map[string]string, error) {
	files := map[string]string{}
	w.originals = map[string][]byte{}

	for name := range w.edits {
		original, err := textfile.Read(config.ResolvePath(w.Config.Dir, name), config.MaxFileSize)
		if err != nil {
			return nil, err
		}
		w.originals[name] = original

		files[name], err = w.edits.apply(name, original)
		if err != nil {
			return nil, err
		}
	}

	for name, blocks := range w.added {
		files[name] = strings.Join(blocks, "\n\n") + "\n"
	}

	return files, nil
}
