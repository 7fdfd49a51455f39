//go:build e2e

package providers

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

func TestEveryTypedResourceIsKnownWithItsScope(t *testing.T) {
	env := labtest.Env(t, lab.Versions{})
	labtest.Check(t, os.WriteFile(filepath.Join(env.Dir, "main.tf"), []byte(`provider "kubernetes" {}`), 0o600))
	labtest.Check(t, env.Init())
	var schemas tfjson.ProviderSchemas
	output := labtest.Must(t, env, env.Engine, "providers", "schema", "-json").Stdout
	labtest.Check(t, json.Unmarshal([]byte(output), &schemas))
	for name, schema := range schemas.Schemas["registry.terraform.io/hashicorp/kubernetes"].ResourceSchemas {
		if slices.Contains(patches, name) || strings.HasSuffix(name, "_manifest") {
			continue
		}
		metadata := schema.Block.NestedBlocks["metadata"]
		scoped := metadata != nil && metadata.Block.Attributes["namespace"] != nil
		if read := ForResource(resourceOfType(name)).Object; read == nil || (read(nil).Namespace != "") != scoped {
			t.Errorf("%s is not known as namespaced=%t", name, scoped)
		}
	}
}
