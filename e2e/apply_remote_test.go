//go:build e2e && unix

package e2e

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"tfsplit/internal/lab"
	"tfsplit/internal/lab/labtest"
)

// The server knows just enough for the engine to learn that the workspace runs its plans there.
func TestPlanNamesRemoteExecution(t *testing.T) {
	t.Parallel()
	answers := map[string]string{
		"/.well-known/terraform.json":               `{"tfe.v2.1": "/api/v2/", "tfe.v2": "/api/v2/"}`,
		"/api/v2/ping":                              ``,
		"/api/v2/organizations/lab/entitlement-set": `{"data": {"type": "entitlement-sets", "id": "org-1", "attributes": {"operations": true}}}`,
		"/api/v2/organizations/lab/workspaces/site": `{"data": {"type": "workspaces", "id": "ws-1", "attributes": {
		  "name": "site", "operations": true, "execution-mode": "remote", "terraform-version": "latest", "permissions": {"can-queue-run": true}}}}`,
	}
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		answer, ok := answers[req.URL.Path]
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("TFP-API-Version", "2.6")
		if !ok {
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprint(w, answer)
	}))
	t.Cleanup(server.Close)
	env := newEnv(t, lab.Versions{})
	labtest.Check(t, env.Write("authority.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))))
	env.Setenv("SSL_CERT_FILE", filepath.Join(env.Dir, "authority.pem"))
	labtest.Check(t, env.Write("main.tf", chained+fmt.Sprintf(`
terraform {
  backend "remote" {
    hostname     = %q
    organization = "lab"
    token        = "lab"
    workspaces { name = "site" }
  }
}`, server.Listener.Addr())))
	wantSaid(t, wantCalls(t, env, 1, 1, 0, "plan").Stderr, "runs its plans remotely", "execution mode")
}
