package config

import "path/filepath"

// withoutLinks names a local module's folder as init does, which follows links. The
// engine's diagnostics and path.module use that name. installed is init's own, if it has run.
func (l *loader) withoutLinks(dir, installed string) string {
	root, rootErr := realPath(l.Dir)
	target, err := realPath(Resolve(l.Dir, dir))
	if rootErr != nil || err != nil || target == Resolve(root, dir) {
		return dir
	}
	if recorded, _ := realPath(Resolve(root, installed)); installed != "" && recorded == target {
		return installed
	}
	// A root module that is itself reached through a link has two parent folders.
	relative, _ := filepath.Rel(root, target)
	if reached, _ := realPath(Resolve(l.Dir, relative)); reached != target {
		return filepath.ToSlash(target)
	}
	return filepath.ToSlash(relative)
}

func realPath(name string) (string, error) {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}
