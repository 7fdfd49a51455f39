package project

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/terraform/cli"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/terragrunt"
	"tfsplit/internal/textfile"
)

// The engines, by the names of their commands.
const (
	Terraform = cli.Terraform
	Tofu      = cli.Tofu
)

var productNames = map[string]string{Terraform: "Terraform", Tofu: "OpenTofu"}

// OpenEngine finds Terraform or OpenTofu, and checks that it is the right one for the root module. The caller must
// close it.
func (r *Root) OpenEngine(ctx context.Context, progress cli.Progress) (*cli.Engine, error) {
	if r.Args.refusal != nil {
		return nil, r.Args.refusal
	}
	if err := checkVariableFiles(r.WorkDir, r.Args.Variables); err != nil {
		return nil, err
	}
	if err := r.checkEnvironmentChosen(); err != nil {
		return nil, err
	}

	program, err := r.EnginePath()
	if err != nil {
		return nil, err
	}

	// The configuration is read while the program tells its version.
	r.Preload(func(*config.Config) {})

	engine, err := cli.Open(ctx, cli.Options{
		Program:             program,
		Dir:                 r.WorkDir,
		ShellDir:            r.Dir,
		Env:                 r.Env,
		Arguments:           r.Args.forEngine(),
		Workspace:           r.ForcedWorkspace(),
		DataDir:             r.dataDir(),
		IsolatedDataDir:     r.isolatedDataDir,
		ExpectsUsersBackend: len(r.Args.BackendConfig) == 0 && !r.OthersHaveBackendConfig,
		NeverInit:           r.Call != nil,
		Unit:                r.Unit,
		Config:              r.Config,
		AfterInit:           r.Reload,
		Mask:                r.Mask,
		Progress:            progress,
	})
	if err != nil {
		return nil, err
	}

	if err := r.UseEngine(engine.Name()); err != nil {
		return nil, errors.Join(err, engine.Close())
	}

	return engine, nil
}

// EnginePath returns the absolute path of the program that is most likely to be the engine.
func (r *Root) EnginePath() (string, error) {
	if r.Engine != "" {
		return FindEngine(r.Engine)
	}

	names := []string{Terraform, Tofu}
	if r.engineEvidence.engine == Tofu {
		names = []string{Tofu, Terraform}
	}

	for _, name := range names {
		if program, err := FindEngine(name); err == nil {
			return program, nil
		}
	}

	return "", errors.New("neither terraform nor tofu is on PATH\n" +
		"Install one, or name it with --terraform PATH. `tfsplit check` and `tfsplit plan --from-log` need neither")
}

// FindEngine returns the absolute path of the real engine behind a path or the name of a command. That is never
// tfsplit itself: for a link such as tfsplit-tofu, it is the first other tofu on PATH.
func FindEngine(name string) (string, error) {
	program, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("cannot run %s: %w\n"+
			"Give --terraform the path of a terraform or tofu program", name, errors.Unwrap(err))
	}

	if isTfsplit(program) {
		return FindRealEngine(engineNamedBy(program))
	}

	return filepath.Abs(unwrapped(program))
}

// FindRealEngine returns the absolute path of the first terraform or tofu on PATH that is not tfsplit itself.
func FindRealEngine(name string) (string, error) {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		// os/exec, too, takes no program from a relative entry, which a root module could have planted.
		if !filepath.IsAbs(dir) {
			continue
		}

		program, err := exec.LookPath(filepath.Join(dir, name))
		if err == nil && !isTfsplit(program) {
			return unwrapped(program), nil
		}
	}

	return "", fmt.Errorf("tfsplit was called as %s, and the real %[1]s is not on PATH\nInstall it", name)
}

// isTfsplit reports whether a program is the running one, or a link to another installation of it.
func isTfsplit(program string) bool {
	target, err := filepath.EvalSymlinks(program)
	if err != nil {
		return false
	}

	name := strings.TrimSuffix(filepath.Base(target), ".exe")
	if name == "tfsplit" || name == terragrunt.LinkPrefix+Terraform || name == terragrunt.LinkPrefix+Tofu {
		return true
	}

	self, err := os.Executable()
	if err != nil {
		return false
	}

	return IsSameFile(target, self)
}

// IsSameFile reports whether two paths lead to one file or directory.
func IsSameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)

	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// unwrapped returns the real engine behind the wrapper that GitHub's setup-terraform and setup-opentofu actions
// install, or else the program itself. That wrapper hides exit codes, does not wait for an interrupted engine, and
// copies all output to $GITHUB_OUTPUT, including the secrets in `show -json`.
func unwrapped(program string) string {
	wrapped, err := exec.LookPath(strings.TrimSuffix(program, ".exe") + "-bin")
	if err != nil {
		return program
	}

	return wrapped
}

// engineNamedBy returns the engine that a program's file is named after.
func engineNamedBy(program string) string {
	if strings.Contains(strings.ToLower(filepath.Base(program)), Tofu) {
		return Tofu
	}

	return Terraform
}

// guessEngine names the engine without running one. It goes by the root module, or else by the program's file name.
func (r *Root) guessEngine() {
	if r.Engine == "" && !terragrunt.IsUnit(r.Dir) {
		r.engineEvidence = r.findEngineEvidence()
	}

	// `tfsplit check` needs no program.
	program, _ := r.EnginePath()
	r.setEngine(cmp.Or(r.engineEvidence.engine, engineNamedBy(cmp.Or(program, r.Engine))))
}

// EngineName returns Terraform or Tofu.
func (r *Root) EngineName() string {
	return r.engineName
}

// UseEngine records which engine a program or a log says that it is, if it says. It refuses an engine that the root
// module contradicts, unless the user named it.
func (r *Root) UseEngine(name string) error {
	if name == "" {
		return nil
	}

	evidence := r.engineEvidence
	if evidence.contradiction != "" {
		return fmt.Errorf("cannot tell whether %s is for Terraform or OpenTofu: "+
			"%s shows Terraform, which does not read %s\n"+
			"Name the right one with --terraform PATH, or under defaults in .tfsplit.yaml",
			describeDir(r.Dir), evidence.file, evidence.contradiction)
	}
	if evidence.engine != "" && evidence.engine != name {
		return fmt.Errorf("%s is for %s, as %s shows, but this run would use %s\n"+
			"The two read different files, so %[4]s could destroy resources, and it would rewrite the lock file. "+
			"Install %[2]s or, to switch on purpose, give --terraform %[5]s",
			describeDir(r.Dir), productNames[evidence.engine], evidence.file, productNames[name], name)
	}

	r.setEngine(name)

	return nil
}

func (r *Root) setEngine(name string) {
	if name != r.engineName {
		r.engineName = name
		r.Reload()
	}
}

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

	if file := cmp.Or(r.tofuFileIn("."), r.tofuFileInModules()); file != "" {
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

// LockedProviders returns the version of each provider in the lock file, by its source address. What cannot be read
// is left for Terraform to report.
func (r *Root) LockedProviders() map[string]string {
	content, err := os.ReadFile(filepath.Join(r.WorkDir, lockFile))
	if err != nil || config.CheckNesting(content) != nil {
		return nil
	}

	var lock struct {
		Providers []struct {
			Source  string   `hcl:"source,label"`
			Version string   `hcl:"version"`
			Rest    hcl.Body `hcl:",remain"`
		} `hcl:"provider,block"`
	}
	file, _ := hclsyntax.ParseConfig(content, lockFile, hcl.InitialPos)
	_ = gohcl.DecodeBody(file.Body, nil, &lock)

	versions := map[string]string{}
	for _, provider := range lock.Providers {
		versions[provider.Source] = provider.Version
	}

	return versions
}
