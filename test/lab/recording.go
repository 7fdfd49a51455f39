package lab

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// The files of a recording. One that the run did not produce is absent.
const (
	// StreamFile is the output of plan -json, and HumanFile that of a plain plan.
	StreamFile = "plan.jsonl"
	HumanFile  = "plan.txt"
	// PlanFile is the output of show -json.
	PlanFile  = "show.json"
	stateFile = "state.json"
	// variablesFile holds the TF_VAR_ variables that the plan ran with.
	variablesFile = "variables.json"
	// cacheDir holds the charts that the plan fetched.
	cacheDir = "charts"
)

// Recording is what the Terraform or OpenTofu of one pairing printed for one scenario.
type Recording struct {
	Pairing  Pairing
	Scenario *Scenario
}

// Path returns the path of one of the recording's files, or of its directory.
func (r Recording) Path(name string) string {
	return Path("fixtures", "recorded", r.Pairing.Name, r.Scenario.Name, name)
}

// Has reports whether the recording holds a file.
func (r Recording) Has(name string) bool { return exists(r.Path(name)) }

// Recordings lists what `make record` records: every scenario on the pinned
// Terraform, and on the other pairings those that are ByVersion.
func Recordings() ([]Recording, error) {
	scenarios, err := Scenarios()
	var all []Recording
	for _, pairing := range Pairings {
		for _, s := range scenarios {
			if (pairing.Name == PinnedTerraform.Name || s.ByVersion) && s.NotOn[pairing.Name] == "" {
				all = append(all, Recording{pairing, s})
			}
		}
	}

	return all, err
}

// Record plans the scenario in an empty environment, and replaces the recording's files.
func (r Recording) Record(env *Env) error {
	if _, err := env.Prepare(r.Scenario); err != nil {
		return err
	}

	plan := append([]string{"plan", "-input=false"}, r.Scenario.Flags()...)
	saved := filepath.Join(env.Root, "saved.tfplan")
	stream := env.RunEngine(append(plan, "-json", "-out="+saved)...)
	human := env.Run("sh", append([]string{"-c", `"$@" 2>&1`, "sh", env.EnginePath}, plan...)...)
	if stream.Exit != human.Exit || stream.Exit < 0 || stream.Exit > 1 {
		return errors.New(stream.String() + "\n" + human.String())
	}

	files := map[string]string{
		StreamFile:    stream.Stdout,
		HumanFile:     human.Stdout,
		PlanFile:      "",
		variablesFile: env.variables(),
	}

	files[stateFile], _ = env.Read("terraform.tfstate") // Absent where the scenario starts empty.
	if exists(saved) {
		shown := env.RunEngine("show", "-json", saved)
		if err := shown.Err(); err != nil {
			return err
		}
		files[PlanFile] = shown.Stdout
	}

	return r.write(env, files)
}

// write replaces the recording's files and its fetched charts. It removes a file whose content is empty.
func (r Recording) write(env *Env, files map[string]string) error {
	errs := []error{os.MkdirAll(r.Path(""), 0o755), os.RemoveAll(r.Path(cacheDir))}
	for name, content := range files {
		errs = append(errs, os.RemoveAll(r.Path(name)))
		if content != "" {
			errs = append(errs, os.WriteFile(r.Path(name), []byte(env.scrub(content)), 0o644))
		}
	}

	fetched, _ := filepath.Glob(filepath.Join(helmCache(env.Root), "*.tgz"))
	for _, chart := range fetched {
		errs = append(errs, copyFile(r.Path(filepath.Join(cacheDir, filepath.Base(chart))), chart))
	}

	return errors.Join(errs...)
}

func (e *Env) variables() string {
	variables := maps.Clone(e.vars)
	maps.DeleteFunc(variables, func(name, _ string) bool { return !strings.HasPrefix(name, "TF_VAR_") })
	if len(variables) == 0 {
		return ""
	}

	text, _ := json.MarshalIndent(variables, "", "  ") // Strings always encode.

	return string(text) + "\n"
}

var postgresDir = regexp.MustCompile(regexp.QuoteMeta(os.TempDir()) + `/tfsplit-postgres\d+`)

// scrub takes this machine's paths out.
func (e *Env) scrub(text string) string {
	text = strings.NewReplacer(e.Root, "/lab", Path(), "/tfsplit").Replace(text)
	return postgresDir.ReplaceAllString(text, "/lab")
}

// Replay returns an environment in an empty directory that holds the scenario,
// its variables and its fetched charts. It needs no tools: its PATH holds only tfsplit.
func (r Recording) Replay(root string) (*Env, error) {
	tfsplit, err := Binary()
	if err != nil {
		return nil, err
	}

	e := &Env{Root: root, Dir: filepath.Join(root, "work"), versions: r.Pairing.Versions}
	e.vars = map[string]string{
		"PATH":                  filepath.Dir(tfsplit),
		"HOME":                  filepath.Join(root, "home"),
		"HELM_REPOSITORY_CACHE": helmCache(root),
	}

	if content, err := os.ReadFile(r.Path(variablesFile)); err == nil {
		if err := json.Unmarshal(content, &e.vars); err != nil {
			return nil, err
		}
	}
	if r.Has(cacheDir) {
		if err := os.CopyFS(helmCache(root), os.DirFS(r.Path(cacheDir))); err != nil {
			return nil, err
		}
	}

	_, err = copyCharts(root)

	return e, errors.Join(err, e.CopyModule(r.Scenario.Dir))
}

func helmCache(root string) string {
	return filepath.Join(root, "home", ".cache", "helm", "repository")
}

func copyFile(to, from string) error {
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}

	return errors.Join(os.MkdirAll(filepath.Dir(to), 0o755), os.WriteFile(to, content, 0o644))
}
