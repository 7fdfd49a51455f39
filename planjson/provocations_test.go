//go:build e2e && unix

package planjson

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

// provocation says how to run a directory of fixtures/diagnostics. Its before/,
// if it has one, is applied first.
type provocation struct {
	name string
	// only matches the names of the pairings that can run it.
	only string
	// quick cases also run without -record.
	quick bool
	// whole cases keep every pairing, with its plan and state.
	whole          bool
	cluster, apply bool
	flags          []string
	// prepare stands in for init.
	prepare func(*stage)
	during  func(*stage, *exec.Cmd)
}

const (
	// byProvider holds one pairing for each version of the providers.
	byProvider = "^terraform"
	// byHelm holds one for each version of the helm provider, and newest one for kubectl.
	byHelm = "^terraform-1.(15|9)"
	newest = "^terraform-1.15"
	pinned = "1.(15|11)"
	not1_5 = "1.(15|9|11)"
)

var provocations = []provocation{
	{name: "unknown", quick: true, whole: true},
	{name: "unknown-import", only: not1_5},
	{name: "unknown-import-target", only: "tofu-1.11"},
	{name: "unknown-enabled", only: "tofu-1.11"},
	{name: "unknown-provider-key", only: "tofu"},
	{name: "unknown-list"},
	{name: "bad-repetition", quick: true},
	{name: "sensitive"},
	{name: "files", quick: true},
	{name: "variable", quick: true},
	{name: "variable-undeclared", only: pinned, flags: []string{"-var=nope=1"}},
	{name: "variable-invalid", only: pinned},
	{
		name:    "workspace-invalid",
		only:    pinned,
		prepare: func(s *stage) { s.check(s.Init()); s.Setenv("TF_WORKSPACE", "a/b") },
	},
	{name: "state-damaged", only: pinned, prepare: func(s *stage) {
		s.check(s.Init())
		s.check(s.Write("terraform.tfstate", `{"version": 4, "resources": [`))
	}},
	{name: "protected", only: pinned},
	{name: "conditions", only: pinned},
	{name: "cycle"},
	{name: "ordinary"},
	{name: "provider-removed"},
	{name: "move-excluded", flags: []string{"-target=terraform_data.target"}},
	{name: "targeted", whole: true, flags: []string{"-target=terraform_data.target"}},
	{name: "changes", whole: true, prepare: disturbState},
	{name: "forget", whole: true, only: not1_5, prepare: addRemovedBlock},
	{
		name:    "no-changes",
		whole:   true,
		only:    pinned,
		prepare: func(s *stage) { s.check(s.Init()); s.check(s.Apply(nil)) },
	},
	{name: "marks", whole: true, only: newest},
	{name: "outputs-only", whole: true, only: pinned},
	{name: "ephemeral", whole: true, only: pinned},
	{name: "interrupted", prepare: makePipe, during: interrupt},
	{name: "locked", quick: true, prepare: func(s *stage) { initBackend(s).Lock("first") }},
	{name: "backend-new", prepare: func(s *stage) { s.check(s.Write("backend.tf", s.StartBackend().Block("first"))) }},
	{
		name:    "backend-changed",
		prepare: func(s *stage) { s.check(s.Write("backend.tf", initBackend(s).Block("second"))) },
	},
	{name: "module-new", prepare: func(*stage) {}},
	{name: "module-changed", prepare: func(*stage) {}},
	{name: "provider-unlocked", prepare: func(*stage) {}},
	{name: "provider-not-installed", prepare: func(s *stage) {
		s.check(s.Init())
		s.check(os.RemoveAll(filepath.Join(s.Dir, ".terraform")))
	}},

	{name: "manifests", cluster: true, only: byProvider},
	{name: "status", cluster: true, only: byProvider},
	{name: "providers", cluster: true, only: byProvider},
	{name: "unknown-identity", cluster: true, only: newest},
	{name: "unreachable", cluster: true, only: byHelm},
	{name: "helm-dry-run", cluster: true, only: byHelm},
	{name: "dropped-version", cluster: true, only: byProvider, prepare: dropVersion},
	{name: "dropped-version-helm", cluster: true, apply: true, only: newest, prepare: dropVersion},
	{name: "apply", cluster: true, apply: true, only: byHelm, prepare: addWebhook},
	{name: "webhook", cluster: true, apply: true, only: newest, prepare: addWebhook},
	{name: "import-absent", cluster: true, only: pinned},
	{name: "schema", cluster: true, only: newest, prepare: applyOldSchema},
	{name: "schema-apply", cluster: true, apply: true, only: newest, prepare: applyOldSchema},
	{name: "renamed", cluster: true, apply: true, only: newest},
}

func initBackend(s *stage) *lab.Backend {
	backend := s.StartBackend()
	s.check(s.Write("backend.tf", backend.Block("first")))
	s.check(s.Init())
	return backend
}

func addRemovedBlock(s *stage) {
	lifecycle := "lifecycle {\n destroy = false\n}"
	if s.versions.EngineVersion == "1.9.1" {
		lifecycle = ""
	}
	s.check(s.Write("removed.tf", "removed {\n from = terraform_data.forgotten\n"+lifecycle+"\n}\n"))
}

// disturbState leaves a tainted object, a deposed one, and one that is gone.
func disturbState(s *stage) {
	s.check(s.Init())
	labtest.Must(s.t, s.Env, s.Engine, "taint", "terraform_data.tainted")
	s.check(os.Remove(filepath.Join(s.Dir, "vanished.txt")))

	text, err := s.Read("terraform.tfstate")
	s.check(err)
	var state Values
	s.check(newDecoder([]byte(text)).Decode(&state))
	for _, entry := range state["resources"].([]any) {
		if resource := entry.(Values); resource["name"] == "deposed" {
			instances := resource["instances"].([]any)
			deposed := maps.Clone(instances[0].(Values))
			deposed["deposed"] = "0000abcd"
			resource["instances"] = append(instances, deposed)
		}
	}
	edited, err := json.Marshal(state)
	s.check(err)
	s.check(s.Write("terraform.tfstate", string(edited)))
}

func makePipe(s *stage) {
	s.check(s.Init())
	s.check(syscall.Mkfifo(filepath.Join(s.Dir, "pipe"), 0o600))
}

func interrupt(s *stage, plan *exec.Cmd) {
	// This returns once the provider has opened the other end.
	pipe, err := os.OpenFile(filepath.Join(s.Dir, "pipe"), os.O_WRONLY, 0)
	s.check(err)
	s.check(plan.Process.Signal(os.Interrupt))
	time.Sleep(time.Second)
	s.check(pipe.Close())
}

const definitions = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"

// gadgets defines a kind with no schema, in the versions v1 and v1beta1.
func gadgets(resourceVersion string, servesBeta bool) string {
	const schema = `"schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}}`
	return fmt.Sprintf(`{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
		"metadata": {"name": "gadgets.example.com", "resourceVersion": %q},
		"spec": {"group": "example.com", "scope": "Namespaced", "names": {"kind": "Gadget", "plural": "gadgets"}, "versions": [
			{"name": "v1", "served": true, "storage": true, %s},
			{"name": "v1beta1", "served": %t, "storage": false, %[2]s}]}}`, resourceVersion, schema, servesBeta)
}

func (s *stage) startCluster() {
	var err error
	s.cluster, err = s.StartCluster()
	s.check(err)
	s.request(http.MethodPost, definitions, gadgets("", true))
	s.await("/apis/example.com/v1beta1", true)

	broken := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "no cluster here", http.StatusBadGateway)
	}))
	s.t.Cleanup(broken.Close)
	s.Setenv("TF_VAR_broken_server", broken.URL)

	shared, err := os.ReadFile(filepath.Join(fixtures, "cluster.tf"))
	s.check(err)
	s.check(s.Write("cluster.tf", string(shared)))
}

func (s *stage) request(method, path, body string) []byte {
	answer, err := s.cluster.Request(method, path, body)
	s.check(err)
	return answer
}

func (s *stage) await(path string, served bool) {
	for deadline := time.Now().Add(time.Minute); s.cluster.Has(path) != served; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("after a minute, whether %s is served is still not %t", path, served)
		}
	}
}

func dropVersion(s *stage) {
	s.check(s.Init())
	var current struct {
		Metadata struct{ ResourceVersion string }
	}
	s.check(json.Unmarshal(s.request(http.MethodGet, definitions+"/gadgets.example.com", ""), &current))
	s.request(http.MethodPut, definitions+"/gadgets.example.com", gadgets(current.Metadata.ResourceVersion, false))
	s.await("/apis/example.com/v1beta1", false)
}

func applyOldSchema(s *stage) {
	s.check(s.Init())
	apply := []string{"apply", "-auto-approve", "-var=upgraded=false"}
	labtest.Must(s.t, s.Env, s.Engine, append(apply, "-target=kubectl_manifest.definition")...)
	s.await("/apis/example.com/v1/depots", true)
	labtest.Must(s.t, s.Env, s.Engine, apply...)
}

// addWebhook names a service that does not exist, so the API server dials nothing.
func addWebhook(s *stage) {
	s.request(http.MethodPost, "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations", `{
		"metadata": {"name": "late"},
		"webhooks": [{"name": "late.example.com", "admissionReviewVersions": ["v1"], "sideEffects": "None",
			"clientConfig": {"service": {"namespace": "default", "name": "late"}},
			"objectSelector": {"matchLabels": {"hooked": "yes"}},
			"rules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["configmaps"]}]}]}`)
	s.check(s.Init())
}
