//go:build e2e && unix

package e2e

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync/atomic"
	"testing"

	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

func TestPlanRefusesBeforeARemoteRun(t *testing.T) {
	forEachEngine(t, func(t *testing.T, versions lab.Versions) {
		for _, block := range []string{`backend "remote"`, "cloud"} {
			env, writes := newHostedModule(t, versions, block, "remote")
			wantSaid(t, wantCalls(t, env, 1, 1, 0, "plan").Stderr,
				"runs its plans remotely", "execution mode", "tfsplit check", "--from-log")
			if writes.Load() > 0 {
				t.Errorf("%s: the server was asked to create something", block)
			}
		}
	})
}

func TestPlanWorksInAHostedWorkspaceThatRunsLocally(t *testing.T) {
	t.Parallel()

	env, _ := newHostedModule(t, lab.Versions{}, "cloud", "local")
	env.Setenv("TF_CLI_ARGS_plan", "-lock=false")
	wantCalls(t, env, 2, 1, 0, "plan", "--detailed-exitcode")
}

func TestPlanWorksInARemoteWorkspaceThatIsForcedToRunLocally(t *testing.T) {
	t.Parallel()

	env, _ := newHostedModule(t, lab.Versions{}, "cloud", "remote")
	env.Setenv("TF_CLI_ARGS_plan", "-lock=false")
	wantExit(t, env.Run("tfsplit", "plan"), 1, "TF_FORCE_LOCAL_BACKEND=1")

	env.Setenv("TF_FORCE_LOCAL_BACKEND", "1")
	wantExit(t, env.Run("tfsplit", "plan"), 0, "3 stages are needed")
}

// newHostedModule has a server that knows just enough for Terraform to learn
// where the workspace runs its plans. It counts the requests that would change something.
func newHostedModule(t *testing.T, versions lab.Versions, block, mode string) (*lab.Env, *atomic.Int32) {
	t.Helper()

	var writes atomic.Int32
	answers := map[string]string{
		"/.well-known/terraform.json": `{"tfe.v2.1": "/api/v2/", "tfe.v2": "/api/v2/"}`,
		"/api/v2/ping":                ``,
		"/api/v2/organizations/lab/entitlement-set": `{"data": {"type": "entitlement-sets", "id": "org-1",
		  "attributes": {"operations": true}}}`,
		"/api/v2/organizations/lab/workspaces/site": `{"data": {"type": "workspaces", "id": "ws-1", "attributes": {
		  "name": "site", "operations": ` + fmt.Sprint(mode == "remote") + `, "execution-mode": "` + mode + `",
		  "terraform-version": "latest", "permissions": {"can-queue-run": true}}}}`,
	}

	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if req.Method != http.MethodGet {
			writes.Add(1)
		}

		answer, ok := answers[req.URL.Path]
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("TFP-API-Version", "2.6")
		if !ok {
			w.WriteHeader(http.StatusNotFound)
		}

		fmt.Fprint(w, answer)
	}))
	t.Cleanup(server.Close)

	env := newEnv(t, versions)
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	labtest.Check(t, env.Write("authority.pem", string(authority)))
	env.Setenv("SSL_CERT_FILE", filepath.Join(env.Dir, "authority.pem"))
	labtest.Check(t, env.Write("main.tf", chained+fmt.Sprintf(`
terraform {
  %s {
    hostname     = %q
    organization = "lab"
    token        = "lab"
    workspaces { name = "site" }
  }
}`, block, server.Listener.Addr())))

	return env, &writes
}
