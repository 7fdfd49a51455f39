//go:build e2e && unix

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

// ledgered is two stages of two resources. Each writes its id to NAME.made as it is
// created. It waits while the file NAME.hold exists, and fails if NAME.fail does.
var ledgered = fmt.Sprintf(`
resource "terraform_data" "base" {
  %s
}
resource "terraform_data" "supplier" {
  input = terraform_data.base.id
  %s
}
resource "terraform_data" "consumer" {
  count = length(terraform_data.supplier.id) > 0 && terraform_data.supplier.id != "x" ? 1 : 0
  %s
}
resource "terraform_data" "last" {
  depends_on = [terraform_data.consumer]
  %s
}
`, ledgerEntry("base"), ledgerEntry("supplier"), ledgerEntry("consumer"), ledgerEntry("last"))

func ledgerEntry(name string) string {
	return fmt.Sprintf(`provisioner "local-exec" {
    command = "cd $SITE; echo ${self.id} >%[1]s.made; while [ -e %[1]s.hold ]; do sleep 0.1; done; [ ! -e %[1]s.fail ]"
  }`, name)
}

// site is a root module whose state is behind a server that the test can stall.
type site struct {
	*lab.Env
	t       *testing.T
	runner  runner
	backend *lab.Backend
	stall   atomic.Pointer[stall]
}

// stall holds back the backend's requests of one method, while the state is locked.
type stall struct {
	method  string
	reached atomic.Bool
	open    chan struct{}
	release func()
}

func newSite(t *testing.T, r runner, versions lab.Versions, mainTF string) *site {
	t.Helper()

	s := &site{Env: newEnv(t, versions), t: t, runner: r}
	s.backend = s.StartBackend()
	origin, err := url.Parse(s.backend.Address(""))
	labtest.Check(t, err)
	proxy := httputil.NewSingleHostReverseProxy(origin)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if held := s.stall.Load(); held != nil && held.method == req.Method && s.backend.Locked("state") {
			held.reached.Store(true)
			<-held.open
		}
		proxy.ServeHTTP(w, req)
	}))
	t.Cleanup(front.Close)

	backendBlock := strings.ReplaceAll(s.backend.Block("state"), origin.String(), front.URL+"/")
	labtest.Check(t, s.Write("backend.tf", backendBlock))
	labtest.Check(t, s.Write("main.tf", mainTF))
	labtest.Check(t, s.Init())
	s.Setenv("SITE", s.Dir)
	if r.inUnit {
		labtest.Check(t, s.Write("terragrunt.hcl", ""))
	}

	return s
}

// newLedgeredSite returns a site that is ready for its runner.
func newLedgeredSite(t *testing.T, r runner, versions lab.Versions) *site {
	t.Helper()

	s := newSite(t, r, versions, ledgered)
	r.generate(t, s.Env)

	return s
}

func (s *site) stallOn(method string) *stall {
	held := &stall{method: method, open: make(chan struct{})}
	held.release = sync.OnceFunc(func() { close(held.open) })
	s.t.Cleanup(held.release)
	s.stall.Store(held)

	return held
}

// mark makes a file, until the returned function is called.
func (s *site) mark(name string) (remove func()) {
	labtest.Check(s.t, s.Write(name, ""))
	remove = func() { os.Remove(filepath.Join(s.Dir, name)) }
	s.t.Cleanup(remove)

	return remove
}

func (s *site) made(name string) func() bool {
	return func() bool {
		id, _ := s.Read(name + ".made") // It is not there until the provisioner runs.
		return id != ""
	}
}

// wantStoppedAfter demands that exactly so many resources were created, and that the state holds each.
func (s *site) wantStoppedAfter(created int) {
	s.t.Helper()

	state, err := s.backend.State("state")
	labtest.Check(s.t, err)
	files, err := filepath.Glob(filepath.Join(s.Dir, "*.made"))
	labtest.Check(s.t, err)
	if len(files) != created {
		s.t.Errorf("%s: created %v, want %d resources", s.runner.name, files, created)
	}

	for _, file := range files {
		id, err := os.ReadFile(file)
		labtest.Check(s.t, err)
		if !strings.Contains(fmt.Sprint(state), strings.TrimSpace(string(id))) {
			s.t.Errorf("%s: %s is not in the state %v", s.runner.name, filepath.Base(file), state)
		}
	}
}

// wantRecovery demands that no lock or saved plan is left, and that a rerun converges.
func (s *site) wantRecovery() {
	s.t.Helper()

	if s.backend.Locked("state") {
		s.t.Fatalf("%s: the state is still locked", s.runner.name)
	}

	wantNothingLeft(s.t, &lab.Trial{Env: s.Env, Scenario: &lab.Scenario{}})
	if left, _ := filepath.Glob(filepath.Join(s.Getenv("TMPDIR"), "tfsplit*")); len(left) > 0 {
		s.t.Errorf("%s: %v is left", s.runner.name, left)
	}

	s.runner.converge(s.t, s.Env)
}
