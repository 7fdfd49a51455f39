//go:build e2e && unix

package e2e

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"tfsplit/splitter"
	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

// seed is in every case. Once v is 2, it is created again and the keys are not known.
const seed = `variable "v" {
  type    = number
  default = 1
}
resource "terraform_data" "seed" { triggers_replace = var.v }
locals { keys = toset(var.v == 1 ? ["a"] : [terraform_data.seed.id]) }
`

// previewCase is a file of testdata/preview, whose README tells the format.
type previewCase struct {
	lines map[string][]string
	files []txtar.File
}

func (c previewCase) line(key, fallback string) string {
	return cmp.Or(strings.Join(c.lines[key], "\n"), fallback)
}

// TestPreview takes turns between Terraform and OpenTofu, or with -pairings=all runs each case on both.
func TestPreview(t *testing.T) {
	t.Parallel()

	paths, err := filepath.Glob("testdata/preview/*.txtar")
	labtest.Check(t, err)
	for turn, path := range paths {
		archive, err := txtar.ParseFile(path)
		labtest.Check(t, err)
		c := previewCase{map[string][]string{}, archive.Files}
		for line := range strings.Lines(string(archive.Comment)) {
			key, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
			c.lines[key] = append(c.lines[key], value)
		}

		engines := []string{lab.Terraform, lab.Tofu}
		if *pairingsFlag != "all" {
			engines = engines[turn%2 : turn%2+1]
		}

		for _, engine := range strings.Fields(c.line("engine", strings.Join(engines, " "))) {
			t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar")+"/"+engine, func(t *testing.T) {
				t.Parallel()
				c.run(t, newEnv(t, lab.Versions{Engine: engine}))
			})
		}
	}
}

func (c previewCase) prepare(t *testing.T, env *lab.Env) {
	t.Helper()

	env.Setenv("ENGINE", env.Engine)
	for _, line := range c.lines["env"] {
		name, value, _ := strings.Cut(os.Expand(line, func(string) string { return env.Root }), "=")
		env.Setenv(name, value)
	}

	for _, server := range c.lines["start"] {
		if server == "backend" {
			labtest.Check(t, env.Write("backend.tf", env.StartBackend().Block("site")))
			continue
		}

		_, err := env.StartCluster()
		labtest.Check(t, err)
		labtest.Check(t,
			os.CopyFS(filepath.Join(env.Root, "charts"), os.DirFS(lab.Path("fixtures", "scenarios", "charts"))))
	}

	labtest.Check(t, env.Write("seed.tf", seed))
	for _, file := range c.files {
		labtest.Check(t, env.Write(file.Name, string(file.Data)))
	}

	labtest.Must(t, env, "sh", "-ec", c.line("first", ":"))
	labtest.Check(t, env.Init())
	labtest.Must(t, env, "sh", "-ec", c.line("before", "$ENGINE apply -auto-approve"))

	// A replaced seed would bring in destroy stages and safety checks, which most cases are not about.
	if c.line("seed", "") != "kept" {
		labtest.Must(t, env, env.Engine, "state", "rm", "terraform_data.seed")
	}
	env.Setenv("TF_VAR_v", "2")
}

func (c previewCase) run(t *testing.T, env *lab.Env) {
	t.Helper()

	c.prepare(t, env)
	exit, err := strconv.Atoi(c.line("exit", "0"))
	labtest.Check(t, err)
	plans, err := strconv.Atoi(c.line("plans", "2"))
	labtest.Check(t, err)
	before := fingerprints(t, env)
	calls, err := env.Watch()
	labtest.Check(t, err)
	result := env.Run("tfsplit", strings.Fields("plan --format json "+c.line("flags", ""))...)
	if result.Exit != exit || calls.Count("plan") != plans {
		t.Fatalf("%d plans, want exit %d after %d\n%s", calls.Count("plan"), exit, plans, result)
	}
	if diff := gocmp.Diff(before, fingerprints(t, env)); diff != "" {
		t.Errorf("files changed (-before +after):\n%s", diff)
	}

	wantSaid(t, result.Output(), c.lines["says"]...)
	for _, word := range []string{"Could not confirm", "tfsplit_", "jsondecode(timestamp", env.Getenv("TMPDIR")} {
		if strings.Contains(result.Output(), word) && !strings.Contains(c.line("says", ""), word) {
			t.Errorf("the output holds %q:\n%s", word, result)
		}
	}

	if exit == 0 {
		c.wantChanges(t, result)
	}
}

func (c previewCase) wantChanges(t *testing.T, result lab.Result) {
	t.Helper()

	var plan splitter.Plan
	labtest.Check(t, json.Unmarshal([]byte(result.Stdout), &plan))
	got := map[string]string{}
	for _, stage := range plan.Stages {
		for _, change := range stage.Changes {
			if got[change.Address] = string(change.Action); change.Confirmed {
				got[change.Address] += " confirmed"
			}
		}
	}

	for _, line := range c.lines["want"] {
		if address, want, _ := strings.Cut(line, " "); cmp.Or(got[address], "nothing") != want {
			t.Errorf("%s: got %q, want %q", address, got[address], want)
		}
	}

	if t.Failed() {
		t.Log(result)
	}
}

// fingerprints covers the root module with its state, the modules beside it, and the directory for temporary files.
func fingerprints(t *testing.T, env *lab.Env) map[string][sha256.Size]byte {
	t.Helper()

	all := map[string][sha256.Size]byte{}
	for _, top := range []string{"work", "shared", "data", "tmp"} {
		labtest.Check(t,
			filepath.WalkDir(filepath.Join(env.Root, top), func(path string, entry fs.DirEntry, _ error) (err error) {
				var content []byte
				if entry != nil && entry.Type().IsRegular() {
					content, err = os.ReadFile(path)
				}

				all[path] = sha256.Sum256(content)
				return err
			}))
	}

	return all
}
