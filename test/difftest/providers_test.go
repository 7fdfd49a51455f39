//go:build e2e

package difftest

import (
	"bufio"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

var providerNames = []string{"local", "null", "random", "time"}

const lockFile = ".terraform.lock.hcl"

// startProviders runs init once, and starts each provider for all Terraform's
// calls to attach to. A call that starts its own costs several times as much.
func startProviders(t *testing.T, env *lab.Env) {
	t.Helper()
	var blocks []string
	for _, name := range providerNames {
		blocks = append(blocks, fmt.Sprintf("provider %q {}\n", name))
	}
	labtest.Check(t, env.Write("main.tf", strings.Join(blocks, "")))
	labtest.Check(t, env.Init())

	attachments := map[string]json.RawMessage{}
	for _, name := range providerNames {
		programs, err := filepath.Glob(filepath.Join(env.Dir, ".terraform/providers/*/*", name, "*/*/terraform-provider-*"))
		if err != nil || len(programs) != 1 {
			t.Fatalf("init installed %q for the provider %s: %v", programs, name, err)
		}
		maps.Copy(attachments, startProvider(t, env, programs[0]))
	}
	for address, attachment := range maps.Clone(attachments) {
		attachments[strings.Replace(address, "terraform.io", "opentofu.org", 1)] = attachment
	}
	text, err := json.Marshal(attachments)
	labtest.Check(t, err)
	env.Setenv("TF_REATTACH_PROVIDERS", string(text))
}

// startProvider returns what the provider says that TF_REATTACH_PROVIDERS must hold.
func startProvider(t *testing.T, env *lab.Env, program string) (attachment map[string]json.RawMessage) {
	t.Helper()
	cmd := env.CommandContext(t.Context(), program, "-debug")
	cmd.Env = append(cmd.Env, "GOMAXPROCS=1", "TF_LOG_SDK=off", "TF_LOG_SDK_PROTO=off", "TF_LOG_SDK_FRAMEWORK=off")
	stdout, err := cmd.StdoutPipe()
	labtest.Check(t, err)
	labtest.Check(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // The end of the test interrupts it, so its status says nothing.
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if _, text, ok := strings.Cut(lines.Text(), "TF_REATTACH_PROVIDERS="); ok {
			labtest.Check(t, json.Unmarshal([]byte(strings.Trim(text, "'")), &attachment))
			return attachment
		}
	}
	t.Fatalf("%s ended before it said where it listens", program)
	return nil
}
