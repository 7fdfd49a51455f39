package project

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// located returns the options with each file relative to Dir, where the engine runs.
func (o Options) located() (Options, error) {
	var err error
	o.Variables = slices.Clone(o.Variables)
	for i, v := range o.Variables {
		if v.File != "" {
			if o.Variables[i].File, err = locateFile(o.Dir, "--var-file", v.File); err != nil {
				return o, err
			}
		}
	}
	o.BackendConfig = slices.Clone(o.BackendConfig)
	for i, argument := range o.BackendConfig {
		if _, _, isSetting := BackendSetting(argument); !isSetting {
			if o.BackendConfig[i], err = locateFile(o.Dir, "--backend-config", argument); err != nil {
				return o, err
			}
		}
	}
	return o, nil
}

// locateFile looks in dir first, as the engine's -chdir does, and then in the working directory.
func locateFile(dir, flag, file string) (string, error) {
	// The path is not cleaned: from a folder that is a link, ".." leads where the engine will find it.
	if _, err := os.Stat(dir + string(filepath.Separator) + file); err == nil && !filepath.IsAbs(file) {
		return file, nil
	}
	if info, err := os.Stat(file); err != nil {
		return "", fmt.Errorf("%s: %w\nName a file relative to the root module, or to the working directory", flag, err)
	} else if !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s: %s is no regular file\nIt is read again for each stage, so a pipe will not do. For secrets, use TF_VAR_ variables", flag, file)
	}
	if filepath.IsAbs(file) {
		return file, nil
	}
	from, err := PhysicalPath(dir)
	if err != nil {
		return "", err
	}
	to, err := PhysicalPath(".")
	if err != nil {
		return "", err
	}
	return filepath.Rel(from, filepath.Join(to, file))
}

// PhysicalPath returns the absolute path of a folder, with no link in it.
func PhysicalPath(dir string) (string, error) {
	// Resolving comes first: making a path absolute cleans it, and ".." does not undo a link.
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil || filepath.IsAbs(dir) {
		return dir, err
	}
	cwd, err := os.Getwd()
	if err == nil {
		cwd, err = filepath.EvalSymlinks(cwd)
	}
	return filepath.Join(cwd, dir), err
}

// BackendSetting splits an argument of -backend-config that is no file's name.
func BackendSetting(argument string) (name, value string, ok bool) {
	name, value, ok = strings.Cut(argument, "=")
	return strings.TrimSpace(name), value, ok
}
