package barrier

import (
	"path/filepath"
	"slices"
	"strings"

	"tfsplit/internal/addrs"
	"tfsplit/internal/config"
	"tfsplit/internal/forecast"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

func isLocalFile(resource addrs.Resource) bool {
	return resource.Type == "local_file" || resource.Type == "local_sensitive_file"
}

// filenameOf returns the cleaned path of a local_file, or "" if it is not known.
func (b *builder) filenameOf(values planjson.Values) string {
	name, _ := values["filename"].(string)
	if name == "" || strings.Contains(name, forecast.Placeholder) {
		return ""
	}
	path, err := filepath.Abs(config.Resolve(b.Config.Dir, name))
	if err != nil {
		return ""
	}
	return path
}

// writers returns the local files that are to be written, by path.
func (b *builder) writers() map[string][]*forecast.Instance {
	if b.writersByPath == nil {
		b.writersByPath = map[string][]*forecast.Instance{}
		for _, node := range b.Config.Nodes {
			if !node.IsManaged() || !isLocalFile(node.Resource) {
				continue
			}
			for _, instance := range b.forecast.Instances(node) {
				if path := b.filenameOf(instance.After([]string{"filename"})); path != "" && instance.IsPending() {
					b.writersByPath[path] = append(b.writersByPath[path], instance)
				}
			}
		}
	}
	return b.writersByPath
}

// fileSuppliers finds what writes a file: a local_file of that name, or else
// the pending changes that the path comes from.
func (b *builder) fileSuppliers(path string, pathFrom []*config.Node, reader *config.Node) found {
	return best(
		tier{splitter.Proven, func() []*forecast.Instance {
			return slices.DeleteFunc(slices.Clone(b.writers()[b.filenameOf(planjson.Values{"filename": path})]), func(writer *forecast.Instance) bool {
				return writer.Node == reader || b.dependsOn(writer.Node, reader)
			})
		}},
		tier{splitter.Inferred, func() []*forecast.Instance { return b.forecast.NearestPending(pathFrom) }},
	)
}
