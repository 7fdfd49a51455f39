// Package kubeconfig tells whether two providers connect to the same cluster.
// It reads kubeconfig files, but never contacts a cluster.
//
// It is separate from package kubernetes because it imports client-go.
package kubeconfig

import (
	"cmp"
	"path/filepath"
	"strings"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"tfsplit/internal/kubernetes"
	"tfsplit/internal/textfile"
)

const maxFileSize = 4 << 20

// Resolve puts a connection in the form that Compare needs. If the kubeconfig
// decides the host and the file exists, Resolve looks the host up in it. A
// relative path starts at dir, and "~/" at home.
func Resolve(connection kubernetes.Connection, dir, home string) kubernetes.Connection {
	resolved := kubernetes.Connection{
		Host:    connection.Host,
		Path:    resolvePath(connection.Path, dir, home),
		Context: connection.Context,
	}

	file := load(resolved.Path)
	if connection.HostInFile && file != nil {
		if host, ok := hostIn(file, resolved.Context); ok {
			resolved.Host = host
		}
	}
	if resolved.Context != "" {
		isAbsentFromFile := file != nil && file.Contexts[resolved.Context] == nil
		resolved.LacksContext = connection.IsPathUnknown || isAbsentFromFile
	}
	resolved.Host = normalizeHost(resolved.Host)

	return resolved
}

func resolvePath(path, dir, home string) string {
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome && home != "" {
		return filepath.Join(home, rest)
	}
	if path == "" || filepath.IsAbs(path) {
		return path
	}

	return filepath.Join(dir, path)
}

// load returns nil for a file that cannot be read, which is normal before the
// stage that writes it.
func load(path string) *api.Config {
	text, err := textfile.Read(path, maxFileSize)
	if err != nil {
		return nil
	}

	file, err := clientcmd.Load(text)
	if err != nil {
		return nil
	}

	return file
}

func hostIn(file *api.Config, contextName string) (string, bool) {
	context := file.Contexts[cmp.Or(contextName, file.CurrentContext)]
	if context == nil || file.Clusters[context.Cluster] == nil {
		return "", false
	}

	return file.Clusters[context.Cluster].Server, true
}

// normalizeHost makes https://LOCALHOST:443/ equal to 127.0.0.1.
func normalizeHost(host string) string {
	host = strings.ToLower(host)
	host = strings.TrimPrefix(host, "https://")
	host = strings.TrimRight(host, "/")
	host = strings.TrimSuffix(host, ":443")

	return strings.Replace(host, "localhost", "127.0.0.1", 1)
}

// Comparison says whether two providers connect to the same cluster.
type Comparison uint8

// The results of Compare.
const (
	Unknown Comparison = iota
	Same
	Different
)

// Compare compares two resolved connections by their hosts. If a host is not
// known, it compares their kubeconfigs and contexts.
func Compare(a, b kubernetes.Connection) Comparison {
	switch {
	case a.Host != "" && a.Host == b.Host:
		return Same
	case knownToDiffer(a.Host, b.Host), knownToDiffer(a.Path, b.Path), knownToDiffer(a.Context, b.Context):
		return Different
	case a.Path != "" && a == b:
		return Same
	default:
		return Unknown
	}
}

func knownToDiffer(a, b string) bool {
	return a != "" && b != "" && a != b
}
