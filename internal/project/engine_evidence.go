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

// engineEvidence is what a root module shows of its engine. The zero value shows nothing.
type engineEvidence struct {
	engine string
	// file shows the engine, and contradiction is a file that speaks for the other one.
	file          string
	contradiction string
}

const (
	tofuRegistry      = "registry.opentofu.org"
	terraformRegistry = "registry.terraform.io"
	lockFile          = ".terraform.lock.hcl"
)

// engineMarks are the texts in one kind of file that show its engine. OpenTofu may take providers from Terraform's
// registry, but never the other way round, so its marks come first.
type engineMarks struct {
	tofu string
	// tofuHeader counts only near the start of the file.
	tofuHeader string
	terraform  string
}

var (
	stateMarks = engineMarks{
		tofu:       `provider[\"` + tofuRegistry,
		tofuHeader: `"encrypted_data"`,
		terraform:  `provider[\"` + terraformRegistry,
	}
	lockFileMarks = engineMarks{
		tofu:       `provider "` + tofuRegistry,
		tofuHeader: `"tofu init"`,
		terraform:  `provider "` + terraformRegistry,
	}
)

// findEngineEvidence weighs the local state, the lock file, the installed providers and any .tofu files.
func (r *Root) findEngineEvidence() engineEvidence {
	stateFile := "terraform.tfstate"
	if workspace := r.CurrentWorkspace(); workspace != DefaultWorkspace {
		stateFile = path.Join("terraform.tfstate.d", workspace, stateFile)
	}
	state := r.evidenceIn(stateFile, stateMarks)
	lock := r.evidenceIn(lockFile, lockFileMarks)

	// A lock file is newer than the state, but Terraform must never be run on what OpenTofu applied.
	switch state.engine {
	case Tofu:
		return state
	case Terraform:
		return cmp.Or(lock, state)
	}

	evidence := cmp.Or(lock, r.installedFrom(tofuRegistry, Tofu), r.installedFrom(terraformRegistry, Terraform))
	switch evidence.engine {
	case Tofu:
		return evidence
	case Terraform:
		evidence.contradiction = r.tofuFileIn(".")
		return evidence
	}

	if file := r.tofuFileIn("."); file != "" {
		return engineEvidence{engine: Tofu, file: file}
	}
	if file := r.tofuFileInModules(); file != "" {
		return engineEvidence{engine: Tofu, file: file}
	}

	return engineEvidence{}
}

func (r *Root) evidenceIn(file string, marks engineMarks) engineEvidence {
	const (
		maxFileSize = 256 << 20
		headerSize  = 4096
	)

	// A file that cannot be read is for the engine to report.
	text, _ := textfile.Read(config.ResolvePath(r.WorkDir, file), maxFileSize)
	header := text[:min(len(text), headerSize)]

	if bytes.Contains(text, []byte(marks.tofu)) || bytes.Contains(header, []byte(marks.tofuHeader)) {
		return engineEvidence{engine: Tofu, file: file}
	}
	if bytes.Contains(text, []byte(marks.terraform)) {
		return engineEvidence{engine: Terraform, file: file}
	}

	return engineEvidence{}
}

func (r *Root) installedFrom(registry, engine string) engineEvidence {
	if !exists(r.DataPath("providers", registry)) {
		return engineEvidence{}
	}

	return engineEvidence{engine: engine, file: filepath.Join(r.dataDir(), "providers", registry)}
}

// tofuFileIn returns a file of a module that only OpenTofu reads, or "" if there is none.
func (r *Root) tofuFileIn(moduleDir string) string {
	entries, _ := os.ReadDir(config.ResolvePath(r.WorkDir, moduleDir))
	for _, entry := range entries {
		if isConfigFile(entry) && strings.HasSuffix(strings.TrimSuffix(entry.Name(), ".json"), ".tofu") {
			return path.Join(moduleDir, entry.Name())
		}
	}

	return ""
}

// tofuFileInModules looks in the user's own modules only. Published ones are often written for both engines.
func (r *Root) tofuFileInModules() string {
	// Which files make up the configuration depends on the engine, so one has to be assumed to find the modules.
	r.setEngine(Terraform)

	c, err := r.Config()
	if err != nil {
		return ""
	}

	for _, module := range c.Modules() {
		isInstalled := strings.HasPrefix(config.ResolvePath(r.WorkDir, module.Dir), r.DataPath())
		if module.Missing || isInstalled {
			continue
		}

		if file := r.tofuFileIn(module.Dir); file != "" {
			return file
		}
	}

	return ""
}
