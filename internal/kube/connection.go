package kube

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"gopkg.in/yaml.v3"

	"tfsplit/internal/textfile"
)

// Cluster is where a provider connects. A field is empty where it is not set or not known.
type Cluster struct {
	Host, Path, Context string
}

// ClusterOf reads the settings of a kubernetes, kubectl or helm provider. It
// looks the host up in the kubeconfig that they name, relative to dir, if that is there.
func ClusterOf(settings Attributes, dir string) Cluster {
	if inner := nestedSettings(settings, "kubernetes"); inner != nil {
		settings = inner
	}
	setting := func(v any) string {
		if text, ok := v.(string); ok && !strings.Contains(text, Placeholder) {
			return text
		}
		return ""
	}
	c := Cluster{Host: setting(settings["host"]), Path: setting(settings["config_path"]), Context: setting(settings["config_context"])}
	if paths, ok := settings["config_paths"].([]any); ok && len(paths) == 1 {
		c.Path = cmp.Or(c.Path, setting(paths[0]))
	}
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(c.Path, "~/") {
		c.Path = filepath.Join(home, c.Path[2:])
	} else if c.Path != "" && !filepath.IsAbs(c.Path) {
		c.Path = filepath.Join(dir, c.Path)
	}
	contextKnown := c.Context != "" || settings["config_context"] == nil
	if settings["host"] == nil && settings["config_context_cluster"] == nil && c.Path != "" && contextKnown {
		c.Host = serverIn(c.Path, c.Context)
	}
	c.Host = strings.TrimSuffix(strings.TrimRight(strings.TrimPrefix(strings.ToLower(c.Host), "https://"), "/"), ":443")
	c.Host = strings.Replace(c.Host, "localhost", "127.0.0.1", 1)
	return c
}

func serverIn(path, context string) string {
	const maxKubeconfig = 4 << 20
	var kubeconfig struct {
		Current  string `yaml:"current-context"`
		Contexts []struct {
			Name    string
			Context struct{ Cluster string }
		}
		Clusters []struct {
			Name    string
			Cluster struct{ Server string }
		}
	}
	if text, err := textfile.Read(path, maxKubeconfig); err != nil || yaml.Unmarshal(text, &kubeconfig) != nil {
		return ""
	}
	for _, entry := range kubeconfig.Contexts {
		for _, cluster := range kubeconfig.Clusters {
			if entry.Name == cmp.Or(context, kubeconfig.Current) && cluster.Name == entry.Context.Cluster {
				return cluster.Cluster.Server
			}
		}
	}
	return ""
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
func (c Cluster) Compare(other Cluster) Likeness {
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

// DryRunsReleases reports whether a helm provider with these settings sends
// each release to the cluster while it plans, as its manifest experiment does.
func DryRunsReleases(settings Attributes) bool {
	return nestedSettings(settings, "experiments")["manifest"] == true
}

// nestedSettings returns a group that provider 2.x has as a block, and 3.x as an object.
func nestedSettings(settings Attributes, name string) Attributes {
	nested := settings[name]
	if blocks, ok := nested.([]any); ok && len(blocks) > 0 {
		nested = blocks[0]
	}
	inner, _ := nested.(Attributes)
	return inner
}
