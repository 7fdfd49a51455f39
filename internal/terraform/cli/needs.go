package cli

import (
	"encoding/json"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/project"
	"tfsplit/internal/terraform/config"
)

// What a configuration asks of init is found from its files, which costs far
// less than a plan that fails or an init that does nothing. A wrong answer
// costs only one of those, so whatever cannot be read is passed over.

// installedModule is an entry of the manifest that init writes.
type installedModule struct{ Key, Source, Version, Dir string }

func installedModules(root *project.Root) map[string]installedModule {
	var manifest struct{ Modules []installedModule }
	if content, err := os.ReadFile(root.DataPath("modules", "modules.json")); err == nil {
		_ = json.Unmarshal(content, &manifest)
	}
	installed := map[string]installedModule{"": {Dir: "."}}
	for _, m := range manifest.Modules {
		installed[m.Key] = m
	}
	return installed
}

// unchangedSinceInit reports whether init has installed providers, and no file that it
// reads is newer. The configuration then need not be loaded before the plan starts.
func unchangedSinceInit(root *project.Root) bool {
	providers, err := os.Stat(root.DataPath("providers"))
	if err != nil {
		return false
	}
	last := providers.ModTime()
	if manifest, err := os.Stat(root.DataPath("modules", "modules.json")); err == nil && manifest.ModTime().After(last) {
		last = manifest.ModTime()
	}
	isNewer := func(entry os.DirEntry) bool {
		info, err := entry.Info()
		return project.IsConfigFile(entry) && (err != nil || info.ModTime().After(last))
	}
	for _, m := range installedModules(root) {
		if entries, err := os.ReadDir(config.Resolve(root.WorkDir, m.Dir)); err != nil || slices.ContainsFunc(entries, isNewer) {
			return false
		}
	}
	for source, release := range root.LockedProviders() {
		if !hasProvider(root, source, release) {
			return false
		}
	}
	return true
}

func hasProvider(root *project.Root, source, release string) bool {
	_, err := os.Stat(root.DataPath("providers", source, release, runtime.GOOS+"_"+runtime.GOARCH))
	return err == nil
}

func hasModules(root *project.Root, c *config.Config) bool {
	installed := installedModules(root)
	keys := map[*config.Module]string{}
	for _, m := range c.Modules() {
		if m.Parent == nil {
			continue
		}
		keys[m] = strings.TrimPrefix(keys[m.Parent]+"."+m.Call.Name, ".")
		if have, ok := installed[keys[m]]; !ok || m.Missing || !have.answers(m.Call) {
			return false
		}
	}
	return true
}

// answers reports whether the module is what a call asks for. Init records a
// remote source in a longer spelling, so only its ref and version are compared.
func (m installedModule) answers(call *config.Node) bool {
	source := constant(call.Attribute("source"))
	if strings.HasPrefix(source, ".") {
		return path.Clean(source) == path.Clean(m.Source)
	}
	if _, ref, pinned := strings.Cut(source, "ref="); pinned && !strings.HasSuffix(m.Source, "ref="+ref) {
		return false
	}
	constraint, err := version.NewConstraint(constant(call.Attribute("version")))
	if err != nil {
		return true
	}
	have, err := version.NewVersion(m.Version)
	return err != nil || constraint.Check(have)
}

// hasProviders reports whether each provider is locked, and there in that version.
func hasProviders(root *project.Root, c *config.Config) bool {
	installed := map[string]bool{"terraform": true}
	for source, release := range root.LockedProviders() {
		if hasProvider(root, source, release) {
			installed[path.Base(source)] = true
		}
	}
	for _, n := range c.Nodes {
		if n.Kind == config.Provider && !installed[strings.ToLower(n.ProviderType)] {
			return false
		}
	}
	return true
}

// constant returns an expression that is a constant string, or else "".
func constant(expr hclsyntax.Expression) (text string) {
	if expr != nil {
		_ = gohcl.DecodeExpression(expr, nil, &text)
	}
	return text
}
