// Package outfile writes a set of generated files, all of them or none.
package outfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"tfsplit/render"
)

// File is one file to write.
type File struct {
	Path       string
	Content    []byte
	Executable bool
}

// Check returns the error that Write would give for files at these paths, as
// far as it can be known beforehand. It leaves nothing behind.
func Check(force bool, paths ...string) error {
	files := make([]File, len(paths))
	for i, path := range paths {
		files[i].Path = path
	}
	batch, err := prepare(force, files)
	batch.discard()
	return err
}

// Write writes all the files, or else changes none. Without force it refuses
// to overwrite a file that tfsplit did not generate. A symbolic link is written
// through, and a file that is replaced keeps its permissions.
func Write(force bool, files ...File) error {
	batch, err := prepare(force, files)
	defer batch.discard()
	if err != nil {
		return err
	}
	return batch.commit(os.Rename)
}

// pending is a file whose new content waits beside it.
type pending struct {
	name, path, temp string
	// backup holds the old content, and is empty for a new file.
	backup string
}

type batch []*pending

func prepare(force bool, files []File) (batch, error) {
	var b batch
	named := map[string]string{}
	for _, file := range files {
		path, err := resolve(file.Path)
		if err != nil {
			return b, cannotWrite(file.Path, err)
		}
		if other, twice := named[path]; twice {
			return b, fmt.Errorf("%s and %s are the same file: give each output a name of its own",
				other, file.Path)
		}
		named[path] = file.Path
		p := &pending{name: file.Path, path: path}
		b = append(b, p)
		if err := p.stage(file, force); err != nil {
			return b, cannotWrite(file.Path, err)
		}
	}
	return b, nil
}

// maxLinks is Linux's limit on the symbolic links in one path.
const maxLinks = 40

// resolve follows links, to a file that need not exist yet.
func resolve(path string) (string, error) {
	for range maxLinks {
		dir, name := filepath.Split(path)
		dir, err := filepath.EvalSymlinks(dir + ".")
		if errors.Is(err, fs.ErrNotExist) {
			return "", errors.New("its directory does not exist: create it first")
		} else if err != nil {
			return "", err
		}
		path = filepath.Join(dir, name)
		link, err := os.Readlink(path)
		if err != nil {
			return filepath.Abs(path)
		}
		if path = link; !filepath.IsAbs(link) {
			path = dir + string(filepath.Separator) + link
		}
	}
	return "", errors.New("it is a loop of symbolic links")
}

func (p *pending) stage(file File, force bool) error {
	old, err := os.Stat(p.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		mode := fs.FileMode(0o666)
		if file.Executable {
			mode = 0o777
		}
		p.temp, err = writeBeside(p.path, file.Content, mode)
		return err
	case err != nil:
		return err
	case !old.Mode().IsRegular():
		return errors.New("it is not a regular file: name a file, or use --format for standard output")
	}
	content, err := os.ReadFile(p.path)
	if err != nil {
		return err
	}
	// An empty file, such as mktemp leaves, holds nothing to lose.
	if !force && len(content) > 0 && !render.Generated(content) {
		return errors.New("it exists, and tfsplit did not generate it: " +
			"choose another name, or overwrite it with --force")
	}
	mode := old.Mode().Perm()
	if p.backup, err = writeBeside(p.path, content, mode); err != nil {
		return err
	}
	if p.temp, err = writeBeside(p.path, file.Content, mode); err != nil {
		return err
	}
	newMode := mode
	if file.Executable {
		newMode |= mode & 0o444 >> 2 // Whoever may read it may run it.
	}
	return errors.Join(os.Chmod(p.backup, mode), os.Chmod(p.temp, newMode))
}

// writeBeside writes in the same directory, since a rename cannot cross file systems.
func writeBeside(path string, content []byte, mode fs.FileMode) (string, error) {
	temp := filepath.Join(filepath.Dir(path), ".tfsplit-"+rand.Text()+".tmp")
	f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return "", err
	}
	_, err = f.Write(content)
	return temp, errors.Join(err, f.Sync(), f.Close())
}

func (b batch) commit(rename func(from, to string) error) error {
	for i, p := range b {
		if err := rename(p.temp, p.path); err != nil {
			return errors.Join(cannotWrite(p.name, err), b[:i].undo())
		}
	}
	return nil
}

func (b batch) undo() error {
	var errs []error
	for _, p := range b {
		if p.backup == "" {
			errs = append(errs, os.Remove(p.path))
		} else if err := os.Rename(p.backup, p.path); err != nil {
			errs = append(errs, fmt.Errorf("the old %s is kept as %s: %w", p.name, p.backup, err))
			p.backup = ""
		}
	}
	return errors.Join(errs...)
}

func (b batch) discard() {
	for _, p := range b {
		for _, path := range []string{p.temp, p.backup} {
			if path != "" {
				_ = os.Remove(path) // It is gone already once it has been renamed.
			}
		}
	}
}

// cannotWrite leaves out the name of a temporary file, which means nothing to the user.
func cannotWrite(name string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot write %s: %w", name, err)
}
