//go:build e2e && unix

package e2e

import (
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

// One API server serves them all, in turn: it takes long to start, and one of them stops it.
func TestFaultsOfACluster(t *testing.T) {
	t.Parallel()

	cluster, err := labtest.Env(t, lab.Versions{}).StartCluster()
	labtest.Check(t, err)
	for _, r := range faultRunners {
		t.Run("late webhook/"+r.name, func(t *testing.T) { lateWebhook(t, cluster, r) })
		t.Run("late CRD/"+r.name, func(t *testing.T) { lateCRD(t, cluster, r) })
		t.Run("stale token/"+r.name, func(t *testing.T) { staleToken(t, cluster, r) })
	}

	t.Run("destroy half applied", func(t *testing.T) { destroyHalfApplied(t, cluster) })
	t.Run("API server goes away", func(t *testing.T) { serverGoesAway(t, cluster) })
}

func providerOn(cluster *lab.Cluster) string {
	return fmt.Sprintf("provider \"kubernetes\" {\n  config_path = %q\n}\n", cluster.Kubeconfig)
}

// configMap comes last in the last stage of ledgered.
func configMap(name string) string {
	return fmt.Sprintf(`
resource "kubernetes_config_map_v1" "it" {
  depends_on = [terraform_data.last]
  metadata {
    name   = %[1]q
    labels = { test = %[1]q }
  }
}
`, name)
}

func wantConfigMap(t *testing.T, cluster *lab.Cluster, name string) {
	t.Helper()
	if !cluster.Has("/api/v1/namespaces/default/configmaps/" + name) {
		t.Errorf("the cluster lacks the ConfigMap %s", name)
	}
}

func (p *running) untilPaused() {
	p.t.Helper()
	p.until("a pause", func() bool {
		return strings.Contains(p.String(), "Waiting for") || strings.Contains(p.String(), "not ready yet")
	})
}

func serverGoesAway(t *testing.T, cluster *lab.Cluster) {
	var sites []*site
	var processes []*running
	var holds []func()
	for _, r := range faultRunners {
		s := newSite(t, r, lab.Versions{}, providerOn(cluster)+ledgered+configMap("away-"+r.name))
		r.generate(t, s.Env)
		holds = append(holds, s.mark("last.hold"))
		sites, processes = append(sites, s), append(processes, launch(t, r.unattended(s.Env)))
	}

	for i, s := range sites {
		processes[i].until("the last stage", s.made("last"))
	}

	cluster.StopAPIServer()
	for i, s := range sites {
		holds[i]()
		processes[i].wantFailure("connection refused")
		s.wantStoppedAfter(4)
	}

	labtest.Check(t, cluster.StartAPIServer())
	for _, s := range sites {
		s.wantRecovery()
		wantConfigMap(t, cluster, "away-"+s.runner.name)
	}
}

func lateWebhook(t *testing.T, cluster *lab.Cluster, r runner) {
	name := "webhook-" + r.name
	up := startWebhook(t, cluster, name)
	s := newSite(t, r, lab.Versions{}, providerOn(cluster)+ledgered+configMap(name))
	r.generate(t, s.Env)
	if r.name == applyRunner.name {
		launch(t, r.unattended(s.Env, "--wait-timeout", "0s")).wantFailure("failed calling webhook", "--wait-timeout")
		s.wantStoppedAfter(4)
	}

	p := launch(t, r.unattended(s.Env))
	p.untilPaused()
	up.Store(true)
	p.wantSuccess()
	wantConfigMap(t, cluster, name)
	labtest.Check(t, s.Converged())
}

// startWebhook registers a webhook for ConfigMaps with this label. Until up is set, no connection to it comes about.
func startWebhook(t *testing.T, cluster *lab.Cluster, label string) (up *atomic.Bool) {
	t.Helper()

	up = new(atomic.Bool)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		var review struct{ Request struct{ UID string } }
		if err := json.NewDecoder(req.Body).Decode(&review); err != nil {
			t.Error(err)
		}

		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w,
			`{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","response":{"uid":%q,"allowed":true}}`, review.Request.UID)
	}))

	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.TLS = &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) {
		if !up.Load() {
			return nil, errors.New("not up yet")
		}
		return nil, nil
	}}

	server.StartTLS()
	t.Cleanup(server.Close)
	authority := base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{
		Type:  "CERTIFICATE",
		Bytes: server.Certificate().Raw,
	}))

	_, err := cluster.Request(http.MethodPost, "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations", fmt.Sprintf(`{
	  "metadata": {"name": %[1]q},
	  "webhooks": [{
	    "name": "late.example.com", "admissionReviewVersions": ["v1"], "sideEffects": "None", "failurePolicy": "Fail",
	    "clientConfig": {"url": %[2]q, "caBundle": %[3]q}, "objectSelector": {"matchLabels": {"test": %[1]q}},
	    "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["configmaps"]}]
	  }]}`, label, server.URL, authority))

	labtest.Check(t, err)

	return up
}

// The test is the operator: it registers the kind only once a plan has missed it.
func lateCRD(t *testing.T, cluster *lab.Cluster, r runner) {
	group := r.name + ".example.com"
	s := newSite(t, r, lab.Versions{}, providerOn(cluster)+fmt.Sprintf(`
resource "terraform_data" "operator" {
  %s
}
resource "kubernetes_manifest" "backup" {
  depends_on = [terraform_data.operator]
  manifest = {
    apiVersion = "%s/v1"
    kind       = "Backup"
    metadata   = { name = "nightly" }
  }
}`, ledgerEntry("operator"), group))

	r.generate(t, s.Env)
	var raised []string
	if r.name == applyRunner.name {
		launch(t, r.unattended(s.Env, "--wait-timeout", "0s")).wantFailure(`no matches for kind "Backup"`,
			"Stage 1 applied terraform_data.operator", "raise --wait-timeout")
		labtest.Check(t, s.RunEngine("taint", "terraform_data.operator").Err())
		raised = []string{"--wait-timeout", "10m"}
	}

	p := launch(t, r.unattended(s.Env, raised...))
	p.untilPaused()
	_, err := cluster.Request(http.MethodPost, "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", fmt.Sprintf(`{
	  "metadata": {"name": "backups.%[1]s"},
	  "spec": {"group": %[1]q, "scope": "Cluster", "names": {"plural": "backups", "kind": "Backup"},
	    "versions": [{"name": "v1", "served": true, "storage": true,
	      "schema": {"openAPIV3Schema": {"type": "object", "properties": {"size": {"type": "string"}}}}}]}}`, group))

	labtest.Check(t, err)
	p.wantSuccess()
	if !cluster.Has("/apis/" + group + "/v1/backups/nightly") {
		t.Errorf("the cluster lacks the custom resource:\n%s", p)
	}
}

// The token in the plan that is shown is no good by the time that it is approved.
func staleToken(t *testing.T, cluster *lab.Cluster, r runner) {
	name := "token-" + r.name
	s := newSite(t, r, lab.Versions{}, fmt.Sprintf(`
variable "outside" {}
data "local_file" "token" {
  filename = "${var.outside}/token"
}
provider "kubernetes" {
  host     = %q
  insecure = true
  token    = data.local_file.token.content
}
resource "terraform_data" "last" {
  input = file("${var.outside}/revision")
}`, cluster.Server)+configMap(name))

	// A unit runs in a copy of its directory.
	s.Setenv("TF_VAR_outside", filepath.Dir(s.Dir))
	labtest.Check(t, s.Write("../token", "expired"))
	labtest.Check(t, s.Write("../revision", "one"))
	r.generate(t, s.Env)
	p := launchAtTerminal(t, r.asking(s.Env))

	// Other changes than the approved ones are not applied unasked.
	p.untilAsked(1)
	labtest.Check(t, s.Write("../revision", "two"))
	p.answer(1, "yes")
	p.untilAsked(2)
	labtest.Check(t, s.Write("../token", lab.Token))
	p.answer(2, "yes")
	p.wantSuccess()
	wantConfigMap(t, cluster, name)
}

// The refresh of a destroy plans the manifest, although it was never created.
func destroyHalfApplied(t *testing.T, cluster *lab.Cluster) {
	env := newModule(t, lab.Versions{}, fmt.Sprintf(`
resource "terraform_data" "cluster" {
  input = %q
}
provider "kubernetes" {
  config_path = terraform_data.cluster.output
}
resource "kubernetes_manifest" "never" {
  manifest = {
    apiVersion = "never.example.com/v1"
    kind       = "Never"
    metadata   = { name = "never" }
  }
}`, cluster.Kubeconfig))
	labtest.Check(t, env.Apply([]string{"terraform_data.cluster"}))
	labtest.Must(t, env, "tfsplit", "destroy", "--auto-approve")
	wantInState(t, env)
}
