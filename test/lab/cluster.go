package lab

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Token is the bearer token of every lab cluster's administrator.
const Token = "lab-token"

// Cluster is an API server with no nodes. Its only controller is the one
// without which a deleted namespace never goes away.
type Cluster struct {
	// Server is the API server's URL. Its certificate is self-signed.
	Server string
	// Kubeconfig is the path of a file that names the server and Token.
	Kubeconfig string

	dir, address, etcdURL       string
	client                      *http.Client
	etcd, apiServer, controller *daemon
}

const kubeconfigText = `apiVersion: v1
kind: Config
current-context: lab
clusters: [{name: lab, cluster: {server: %q, insecure-skip-tls-verify: true}}]
users: [{name: lab, user: {token: %s}}]
contexts: [{name: lab, context: {cluster: lab, user: lab}}]
`

// StartCluster starts an empty cluster that keeps its files in dir. Close it when done.
func StartCluster(dir string) (*Cluster, error) {
	c := &Cluster{dir: dir, Kubeconfig: filepath.Join(dir, "kubeconfig")}
	c.client = &http.Client{
		Timeout:   30 * time.Second,
		Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}, // The lab's own server.
	}
	if err := c.start(); err != nil {
		return nil, errors.Join(err, c.Close())
	}

	return c, nil
}

func (c *Cluster) start() (err error) {
	var addresses [3]string
	for i := range addresses {
		if addresses[i], err = freeAddress(); err != nil {
			return err
		}
	}

	c.address = addresses[0]
	c.Server = "https://" + c.address
	c.etcdURL = "http://" + addresses[1]

	if err := c.writeCredentials(); err != nil {
		return err
	}

	peer := "http://" + addresses[2]
	c.etcd, err = startDaemon(c.dir, "etcd", "--data-dir=etcd", "--unsafe-no-fsync",
		"--listen-client-urls="+c.etcdURL, "--advertise-client-urls="+c.etcdURL,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	if err != nil {
		return err
	}

	if err := c.StartAPIServer(); err != nil {
		return err
	}

	c.controller, err = startDaemon(c.dir, "kube-controller-manager", "--kubeconfig=kubeconfig",
		"--controllers=namespace", "--leader-elect=false", "--secure-port=0", "--kube-api-qps=200")

	return err
}

func (c *Cluster) writeCredentials() error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}

	der, err := x509.MarshalECPrivateKey(key)
	if err != nil {
		return err
	}

	keyFile := pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der})

	return errors.Join(
		os.MkdirAll(c.dir, 0o755),
		os.WriteFile(filepath.Join(c.dir, "accounts.key"), keyFile, 0o600),
		os.WriteFile(filepath.Join(c.dir, "tokens.csv"), []byte(Token+",admin,admin,system:masters\n"), 0o600),
		os.WriteFile(c.Kubeconfig, fmt.Appendf(nil, kubeconfigText, c.Server, Token), 0o600),
	)
}

// StartAPIServer brings the API server back after StopAPIServer, on the same
// port and with the same objects, and waits until it is ready.
func (c *Cluster) StartAPIServer() (err error) {
	host, port, _ := net.SplitHostPort(c.address)
	c.apiServer, err = startDaemon(c.dir, "kube-apiserver", "--etcd-servers="+c.etcdURL,
		"--bind-address="+host, "--advertise-address="+host, "--secure-port="+port, "--cert-dir=certs",
		"--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/24",
		"--token-auth-file=tokens.csv", "--anonymous-auth=false", "--authorization-mode=AlwaysAllow",
		"--service-account-key-file=accounts.key", "--service-account-signing-key-file=accounts.key",
		"--service-account-issuer=lab", "--disable-admission-plugins=ServiceAccount",
		// What follows only saves CPU.
		"--enable-priority-and-fairness=false", "--watch-cache=false", "--profiling=false")
	if err != nil {
		return err
	}

	limit := time.After(3 * time.Minute)
	for !c.Has("/readyz") || !c.Has("/api/v1/namespaces/default") {
		select {
		case <-c.etcd.done:
			return c.etcd.failure("ended")
		case <-c.apiServer.done:
			return c.apiServer.failure("ended")
		case <-limit:
			return c.apiServer.failure("did not become ready")
		case <-time.After(200 * time.Millisecond):
		}
	}

	return nil
}

// StopAPIServer takes the API server away at once. Its objects stay in etcd.
func (c *Cluster) StopAPIServer() { c.apiServer.stop() }

// Close stops all of the cluster's processes.
func (c *Cluster) Close() error {
	c.controller.stop()
	c.apiServer.stop()
	c.etcd.stop()
	c.client.CloseIdleConnections()

	return nil
}

// Request sends JSON, or no body, to a path of the API, and returns the answer.
// Any status but 2xx is an error.
func (c *Cluster) Request(method, path, body string) ([]byte, error) {
	request, err := http.NewRequest(method, c.Server+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}

	request.Header.Set("Authorization", "Bearer "+Token)
	request.Header.Set("Content-Type", "application/json")
	response, err := c.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()

	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode/100 != 2 {
		err = fmt.Errorf("%s %s: %s: %s", method, path, response.Status, answer)
	}

	return answer, err
}

// Has reports whether the API serves this path, such as /api/v1/namespaces/web.
func (c *Cluster) Has(path string) bool {
	_, err := c.Request(http.MethodGet, path, "")
	return err == nil
}

// StartCluster starts a cluster that is closed with the environment, and sets
// the variables server, kubeconfig and token. Those of a second cluster are
// server_b and kubeconfig_b. KUBECONFIG names the latest, so that a provider that falls
// back to the environment can reach only a cluster of the lab's.
func (e *Env) StartCluster() (*Cluster, error) {
	suffix := ""
	if e.vars["TF_VAR_server"] != "" {
		suffix = "_b"
	}

	c, err := StartCluster(filepath.Join(e.Root, "cluster"+suffix))
	if err != nil {
		return nil, err
	}

	e.cleanups = append(e.cleanups, c.Close)
	e.Setenv("TF_VAR_server"+suffix, c.Server)
	e.Setenv("TF_VAR_kubeconfig"+suffix, c.Kubeconfig)
	e.Setenv("TF_VAR_token", Token)
	e.Setenv("TF_VAR_kubectl", filepath.Join(e.Root, "path", "kubectl"))
	e.Setenv("KUBECONFIG", c.Kubeconfig)

	return c, nil
}
