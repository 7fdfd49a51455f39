package project

import (
	"bytes"
	"cmp"
	"os"
	"path"
	"path/filepath"
	"strings"

	"tfsplit/internal/terraform/config"
	"tfsplit/internal/textfile"
)

// trace is what a folder shows of its engine. The zero value shows nothing.
type trace struct {
	// where is the file that shows the engine.
	engine, where string
	// doubt is a file that speaks for the other engine.
	doubt string
}

const (
	tofuRegistry      = "registry.opentofu.org"
	terraformRegistry = "registry.terraform.io"
)

// findTrace weighs the evidence. OpenTofu may take providers from Terraform's
// registry, but never the other way round, so in each file its marks come first.
func (r *Root) findTrace() trace {
	stateFile := "terraform.tfstate"
	if workspace := r.CurrentWorkspace(); workspace != DefaultWorkspace {
		stateFile = path.Join("terraform.tfstate.d", workspace, stateFile)
	}
	state := r.traceIn(stateFile, `provider[\"`+tofuRegistry, `"encrypted_data"`, `provider[\"`+terraformRegistry)
	lock := r.traceIn(lockFile, `provider "`+tofuRegistry, `"tofu init"`, `provider "`+terraformRegistry)
	// A lock file is newer than the state, but Terraform must not meet what OpenTofu applied.
	if state.engine == Tofu {
		return state
	}
	if state.engine == Terraform {
		return cmp.Or(lock, state)
	}
	found := cmp.Or(lock, r.installedFrom(tofuRegistry, Tofu), r.installedFrom(terraformRegistry, Terraform))
	switch found.engine {
	case Terraform:
		found.doubt = r.tofuFile(".")
	case "":
		if file := cmp.Or(r.tofuFile("."), r.tofuFileInModules()); file != "" {
			found = trace{engine: Tofu, where: file}
		}
	}
	return found
}

// traceIn looks for two marks of OpenTofu, and one of Terraform. A file that cannot be read is the engine's to report.
func (r *Root) traceIn(file, tofuMark, otherTofuMark, terraformMark string) trace {
	const maxState = 1 << 28
	text, _ := textfile.Read(config.Resolve(r.WorkDir, file), maxState)
	switch {
	case bytes.Contains(text, []byte(tofuMark)), bytes.Contains(text[:min(len(text), 4096)], []byte(otherTofuMark)):
		return trace{engine: Tofu, where: file}
	case bytes.Contains(text, []byte(terraformMark)):
		return trace{engine: Terraform, where: file}
	}
	return trace{}
}

func (r *Root) installedFrom(registry, engine string) trace {
	if !exists(r.DataPath("providers", registry)) {
		return trace{}
	}
	return trace{engine: engine, where: filepath.Join(r.dataDir(), "providers", registry)}
}

// tofuFile names a file of a module that only OpenTofu reads, if there is one.
func (r *Root) tofuFile(module string) string {
	entries, _ := os.ReadDir(config.Resolve(r.WorkDir, module))
	for _, entry := range entries {
		if IsConfigFile(entry) && strings.HasSuffix(strings.TrimSuffix(entry.Name(), ".json"), ".tofu") {
			return path.Join(module, entry.Name())
		}
	}
	return ""
}

// tofuFileInModules looks in the user's own modules. Published ones are often written for both engines.
func (r *Root) tofuFileInModules() string {
	r.setEngine(Terraform)
	c, err := r.Config()
	if err != nil {
		return ""
	}
	for _, m := range c.Modules() {
		if !m.Missing && !strings.HasPrefix(config.Resolve(r.WorkDir, m.Dir), r.DataPath()) {
			if file := r.tofuFile(m.Dir); file != "" {
				return file
			}
		}
	}
	return ""
}
