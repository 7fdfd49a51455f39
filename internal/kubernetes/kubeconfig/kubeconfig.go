// Package kubeconfig tells which cluster a provider's settings lead to.
package kubeconfig

import (
	"cmp"
	"path/filepath"
	"strings"

	"k8s.io/client-go/tools/clientcmd"

	"tfsplit/internal/kubernetes"
	"tfsplit/internal/textfile"
)

const maxSize = 4 << 20

// Resolve spells a connection so that it can be compared. It looks the host up
// in the kubeconfig, whose path is relative to dir, if that is there.
func Resolve(c kubernetes.Connection, dir, home string) kubernetes.Connection {
	if rest, inHome := strings.CutPrefix(c.Path, "~/"); inHome && home != "" {
		c.Path = filepath.Join(home, rest)
	} else if c.Path != "" && !filepath.IsAbs(c.Path) {
		c.Path = filepath.Join(dir, c.Path)
	}
	// A file that cannot be read names no host.
	text, _ := textfile.Read(c.Path, maxSize)
	if file, err := clientcmd.Load(text); err == nil && c.HostInFile {
		if context := file.Contexts[cmp.Or(c.Context, file.CurrentContext)]; context != nil && file.Clusters[context.Cluster] != nil {
			c.Host = file.Clusters[context.Cluster].Server
		}
	}
	c.Host = strings.TrimSuffix(strings.TrimRight(strings.TrimPrefix(strings.ToLower(c.Host), "https://"), "/"), ":443")
	c.Host, c.HostInFile = strings.Replace(c.Host, "localhost", "127.0.0.1", 1), false
	return c
}

// Likeness says whether two providers connect to the same cluster.
type Likeness uint8

// The answers of Compare.
const (
	InDoubt Likeness = iota
	Same
	Different
)

// Compare compares by host, else by kubeconfig and context.
func Compare(c, other kubernetes.Connection) Likeness {
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	switch {
	case c.Host != "" && c.Host == other.Host:
		return Same
	case differ(c.Host, other.Host), differ(c.Path, other.Path), differ(c.Context, other.Context):
		return Different
	case c.Path != "" && c == other:
		return Same
	default:
		return InDoubt
	}
}
