package project

import (
	"os"
	"path/filepath"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/terraform/config"
)

// LockedProviders returns the version of each provider in the lock file, by its source address. What cannot be read
// is left for Terraform to report.
func (r *Root) LockedProviders() map[string]string {
	content, err := os.ReadFile(filepath.Join(r.WorkDir, lockFile))
	if err != nil || config.CheckNesting(content) != nil {
		return nil
	}

	var lock struct {
		Providers []struct {
			Source  string   `hcl:"source,label"`
			Version string   `hcl:"version"`
			Rest    hcl.Body `hcl:",remain"`
		} `hcl:"provider,block"`
	}
	file, _ := hclsyntax.ParseConfig(content, lockFile, hcl.InitialPos)
	_ = gohcl.DecodeBody(file.Body, nil, &lock)

	versions := map[string]string{}
	for _, provider := range lock.Providers {
		versions[provider.Source] = provider.Version
	}

	return versions
}
