package terragrunt

import (
	"context"
	"crypto/sha1" //nolint:gosec // Terragrunt names its directories by this hash.
	"encoding/base64"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// RunOptions say which of Terragrunt's own commands to run.
type RunOptions struct {
	// Command is "apply" or "destroy".
	Command string
	// All runs it in every unit below the directory, one at a time, and stops at the first that fails.
	All bool
	// Engine is the program that Terragrunt is to call in place of Terraform.
	Engine string

	Color          bool
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Run runs `terragrunt run`. Once ctx is cancelled, what Terragrunt has started gets one interrupt, and all the time
// that it needs.
func (p Program) Run(ctx context.Context, options RunOptions) error {
	arguments := []string{
		"run", "--working-dir", p.dir, "--non-interactive", "--tf-forward-stdout", "--tf-path", options.Engine,
	}
	if !options.Color {
		arguments = append(arguments, "--no-color")
	}
	if options.All {
		arguments = append(arguments, "--all", "--fail-fast", "--parallelism", "1")
	}

	//nolint:noctx // Uninterrupted handles ctx.
	cmd := exec.Command(p.path, append(arguments, "--", options.Command)...)
	cmd.Dir = p.dir
	cmd.Env = p.env
	cmd.Stdin = options.Stdin
	// The output goes through this process, so that Terragrunt does not outlive it for long if it is killed.
	cmd.Stdout = unfailingWriter{options.Stdout}
	cmd.Stderr = unfailingWriter{options.Stderr}
	// A process that a hook leaves running, such as a tunnel, may hold the output open.
	cmd.WaitDelay = time.Second
	detachFromTerminal(cmd)

	began := time.Now()
	err := Uninterrupted(ctx, func(context.Context) error { return cmd.Run() })
	if cmd.ProcessState != nil && cmd.ProcessState.Success() {
		err = nil
	}
	p.logCall(ctx, "terragrunt run "+options.Command, began, err)

	return err
}

func (p Program) logCall(ctx context.Context, command string, began time.Time, err error) {
	slog.InfoContext(ctx, "terragrunt call",
		"command", command,
		"dir", p.dir,
		"duration", time.Since(began).Round(time.Millisecond),
		"succeeded", err == nil,
	)
}

// unfailingWriter drops what it cannot write, because a broken pipe would end Terragrunt in the middle of an apply.
type unfailingWriter struct {
	out io.Writer
}

func (w unfailingWriter) Write(text []byte) (int, error) {
	_, _ = w.out.Write(text)

	return len(text), nil
}

// UnitOf returns the unit for which Terragrunt runs the engine in workDir, or "" if it finds none. Terragrunt does not
// tell its engine that. If the unit's cache is not inside it, the unit is looked for below searchDir.
func UnitOf(workDir, searchDir string) string {
	if !IsCache(workDir) {
		if IsUnit(workDir) {
			return workDir
		}
		return ""
	}

	separator := string(filepath.Separator)
	if unit, _, found := strings.Cut(workDir, separator+cacheName+separator); found && IsUnit(unit) {
		return unit
	}

	// The path of the cache holds a hash of the path of the unit.
	for _, file := range ConfigFilesBelow(searchDir) {
		dir := filepath.Dir(file)
		hash := sha1.Sum([]byte(filepath.ToSlash(dir))) //nolint:gosec // As above.
		if strings.Contains(workDir, base64.RawURLEncoding.EncodeToString(hash[:])) {
			return dir
		}
	}

	return ""
}

// ConfigFilesBelow returns the files below a directory that may be configuration for Terragrunt.
func ConfigFilesBelow(dir string) []string {
	var files []string

	// A directory that cannot be read is for Terragrunt to report. The separator makes a link count as its target.
	_ = filepath.WalkDir(dir+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // As above.
		}

		if slices.Contains([]string{cacheName, ".terraform", ".git"}, entry.Name()) && entry.IsDir() {
			return filepath.SkipDir
		}
		if isConfigFile(entry.Name()) {
			files = append(files, path)
		}

		return nil
	})

	return files
}

func isConfigFile(name string) bool {
	return !strings.HasPrefix(name, ".") && strings.HasSuffix(strings.TrimSuffix(name, ".json"), ".hcl")
}

// MayNameEngine reports whether a unit below the directory may set terraform_binary. It only searches the files below
// and above the directory for that word, which is far quicker than having Terragrunt evaluate every unit.
func (p Program) MayNameEngine() bool {
	files := ConfigFilesBelow(p.dir)
	for dir := p.dir; dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)

		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if isConfigFile(entry.Name()) {
				files = append(files, filepath.Join(dir, entry.Name()))
			}
		}
	}

	return slices.ContainsFunc(files, func(file string) bool {
		text, _ := os.ReadFile(file)
		return strings.Contains(string(text), "terraform_binary")
	})
}

// In returns the same program for another directory, which must be absolute.
func (p Program) In(dir string) Program {
	p.dir = dir
	return p
}
