package project

import (
	"os"
	"path/filepath"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/terraform/config"
)

const lockFile = ".terraform.lock.hcl"

// LockedProviders maps each source address in the lock file to its version.
// What cannot be read is left for the engine to report.
func (r *Root) LockedProviders() map[string]string {
	content, err := os.ReadFile(filepath.Join(r.WorkDir, lockFile))
	if err != nil || config.CheckNesting(content) != nil {
		return nil
	}
	file, _ := hclsyntax.ParseConfig(content, lockFile, hcl.InitialPos)
	var lock struct {
		Providers []struct {
			Source  string   `hcl:"source,label"`
			Version string   `hcl:"version"`
			Rest    hcl.Body `hcl:",remain"`
		} `hcl:"provider,block"`
	}
	_ = gohcl.DecodeBody(file.Body, nil, &lock)
	locked := map[string]string{}
	for _, p := range lock.Providers {
		locked[p.Source] = p.Version
	}
	return locked
}
