//go:build e2e && unix

package planjson

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

var record = flag.Bool("record", false,
	"run every case on every pairing, and write fixtures/diagnostics/*/recorded again")

// pairing is an engine with providers. Its name is that of its recordings.
type pairing struct {
	name     string
	versions lab.Versions
}

var pairings = []pairing{
	{"terraform-1.15.5", lab.Versions{}},
	{
		"terraform-1.9.8",
		lab.Versions{EngineVersion: "1.9.8", Providers: map[string]string{"kubernetes": "2.38.0", "helm": "2.17.0"}},
	},
	{
		"terraform-1.5.7",
		lab.Versions{EngineVersion: "1.5.7", Providers: map[string]string{"kubernetes": "2.23.0", "helm": "2.17.0"}},
	},
	{"tofu-1.11.5", lab.Versions{Engine: lab.Tofu}},
	{"tofu-1.9.1", lab.Versions{Engine: lab.Tofu, EngineVersion: "1.9.1"}},
}

// TestLive provokes the quick cases on the pinned Terraform and checks what it
// prints today. With -record it provokes them all and saves the output.
func TestLive(t *testing.T) {
	for _, c := range provocations {
		if !*record && !c.quick {
			continue
		}
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			if !*record {
				checkWants(t, c.name, c.provoke(t, pairings[0], "-json")[".jsonl"])
				return
			}
			c.record(t)
		})
	}
}

func (c provocation) record(t *testing.T) {
	dir := filepath.Join(fixtures, c.name, "recorded")
	labtest.Check(t, os.RemoveAll(dir))
	labtest.Check(t, os.MkdirAll(dir, 0o755))
	seen := map[string]bool{}
	for _, p := range pairings {
		if c.only != "" && !regexp.MustCompile(c.only).MatchString(p.name) {
			continue
		}
		t.Run(p.name, func(t *testing.T) {
			forms := []string{"-json", ""}
			if !c.cluster {
				forms = append(forms, "-no-color")
			}
			files := c.provoke(t, p, forms...)
			// A pairing that only repeats the messages of another adds nothing.
			if novel := noteWordings(t, seen, files[".jsonl"]); !novel && !c.whole {
				return
			}
			for suffix, content := range files {
				labtest.Check(t, os.WriteFile(filepath.Join(dir, p.name+suffix), content, 0o644))
			}
		})
	}
}

var varying = regexp.MustCompile(`[0-9]+|terraform_data\.[ab]`)

func noteWordings(t *testing.T, seen map[string]bool, stream []byte) (novel bool) {
	run, err := ReadStream(bytes.NewReader(stream))
	labtest.Check(t, err)
	for _, d := range run.Diagnostics {
		_, text := d.normalizedText()
		text = varying.ReplaceAllString(text, "")
		novel, seen[text] = novel || !seen[text], true
	}
	return novel || len(seen) == 0
}

// provoke returns the output in each form, by the suffix of its file.
func (c provocation) provoke(t *testing.T, p pairing, forms ...string) map[string][]byte {
	suffixes := map[string]string{"-json": ".jsonl", "": ".txt", "-no-color": ".no-color.txt"}
	files := map[string][]byte{}
	var s *stage
	for _, form := range forms {
		// An apply changes what the next one would say.
		if s == nil || c.apply {
			s = c.setUp(t, p)
		}
		args := []string{"plan", "-input=false", "-out=saved.tfplan"}
		if c.apply {
			args = []string{"apply", "-input=false", "-auto-approve"}
		}
		args = slices.DeleteFunc(slices.Concat(args, c.flags, []string{form}),
			func(arg string) bool { return arg == "" })
		cmd := s.Command(s.Engine, args...)
		var output bytes.Buffer
		cmd.Stdout, cmd.Stderr = &output, &output
		labtest.Check(t, cmd.Start())
		if c.during != nil {
			c.during(s, cmd)
		}
		if err := cmd.Wait(); err != nil && !cmd.ProcessState.Exited() {
			t.Fatal(err)
		}
		files[suffixes[form]] = output.Bytes()
	}
	if c.whole {
		files[".plan.json"] = []byte(labtest.Must(t, s.Env, s.Engine, "show", "-json", "saved.tfplan").Stdout)
		files[".state.json"] = []byte(labtest.Must(t, s.Env, s.Engine, "state", "pull").Stdout)
	}
	for suffix, content := range files {
		files[suffix] = lockOwner.ReplaceAll(labRoot.ReplaceAll(content, []byte("/lab")), []byte("${1}lab"))
		if len(content) == 0 {
			delete(files, suffix)
		}
	}
	return files
}

// A recording names neither the directory nor the machine that it was made on.
var (
	labRoot   = regexp.MustCompile(regexp.QuoteMeta(os.TempDir()) + `/tfsplit-lab\d+`)
	lockOwner = regexp.MustCompile(`(Who: +)[\w.-]+@[\w.-]+`)
)

// stage is an environment that is set up for one case.
type stage struct {
	*lab.Env
	t        *testing.T
	versions lab.Versions
	source   string
	cluster  *lab.Cluster
}

func (c provocation) setUp(t *testing.T, p pairing) *stage {
	s := &stage{Env: labtest.Env(t, p.versions), t: t, versions: p.versions, source: filepath.Join(fixtures, c.name)}
	if c.cluster {
		s.startCluster()
	}
	if before := filepath.Join(s.source, "before"); exists(before) {
		s.copy(before)
		s.check(s.Init())
		s.check(s.Apply(nil))
	}
	s.copy(s.source)
	if c.prepare != nil {
		c.prepare(s)
	} else {
		s.check(s.Init())
	}
	return s
}

func (s *stage) check(err error) {
	s.t.Helper()
	labtest.Check(s.t, err)
}

var experiments = regexp.MustCompile(`experiments *= \{`)

func (s *stage) copy(source string) {
	s.check(s.CopyModule(source))
	if strings.HasPrefix(s.versions.Providers["helm"], "2.") {
		text, err := s.Read("main.tf")
		s.check(err)
		s.check(s.Write("main.tf", experiments.ReplaceAllString(text, "experiments {")))
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
