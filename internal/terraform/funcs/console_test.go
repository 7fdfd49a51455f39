//go:build e2e

package funcs_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

var record = flag.Bool("record", false, "rewrite the recorded answers in testdata")

const requiredProviders = `terraform {
  required_providers {
    kubernetes = { source = "hashicorp/kubernetes" }
    terraform  = { source = "terraform.io/builtin/terraform" }
  }
}
`

// TestConsole compares the library with the real Terraform and OpenTofu. To record them again:
//
//	go test -tags e2e ./internal/terraform/funcs -run Console -record
func TestConsole(t *testing.T) {
	for _, engine := range engines {
		t.Run(engine, func(t *testing.T) {
			env := labtest.Env(t, lab.Versions{Engine: engine})
			live := recording{Functions: functionNames(t, env), Answers: answers(t, env, expressions(t, engine))}
			if *record {
				var out bytes.Buffer
				encoder := json.NewEncoder(&out)
				encoder.SetEscapeHTML(false)
				encoder.SetIndent("", "  ")
				labtest.Check(t, encoder.Encode(live))
				labtest.Check(t, os.WriteFile(filepath.Join("testdata", engine+".json"), out.Bytes(), 0o644))
			}
			checkAgainst(t, engine, live)
		})
	}
}

func functionNames(t *testing.T, env *lab.Env) string {
	var metadata struct {
		Signatures map[string]json.RawMessage `json:"function_signatures"`
	}
	output := labtest.Must(t, env, env.Engine, "metadata", "functions", "-json").Stdout
	labtest.Check(t, json.Unmarshal([]byte(output), &metadata))

	var names []string
	for _, name := range slices.Sorted(maps.Keys(metadata.Signatures)) {
		if !strings.HasPrefix(name, "core::") {
			names = append(names, name)
		}
	}

	return strings.Join(names, " ")
}

// answers asks for all values in one call and for all types in another, since
// the console gives a type only as the whole of an answer.
func answers(t *testing.T, env *lab.Env, sources []string) map[string]string {
	module := "locals {\n  answers = [\n"
	for _, source := range sources {
		module += "    try([" + source + "], []),\n"
	}
	module += "  ]\n}\n"
	if strings.Contains(module, "provider::") {
		module += requiredProviders
	}
	labtest.Check(t, os.WriteFile(filepath.Join(env.Dir, "main.tf"), []byte(module), 0o600))
	labtest.Check(t, os.CopyFS(filepath.Join(env.Dir, "files"), os.DirFS("testdata/files")))
	labtest.Check(t, env.Init())

	var encoded []byte
	var values [][]json.RawMessage
	labtest.Check(t, json.Unmarshal([]byte(console(t, env, "base64encode(jsonencode(local.answers))")), &encoded))
	labtest.Check(t, json.Unmarshal(encoded, &values))
	types := strings.Split(console(t, env, "type(local.answers)"), "\n    tuple([")[1:]
	if len(values) != len(sources) || len(types) != len(sources) {
		t.Fatalf("%d values and %d types for %d expressions", len(values), len(types), len(sources))
	}

	found := map[string]string{}
	for i, source := range sources {
		found[source] = failed
		if len(values[i]) == 1 {
			ty, _, _ := strings.Cut(types[i], ",\n    ])")
			ty = strings.NewReplacer(",]", "]", ",}", "}", ",)", ")").Replace(strings.Join(strings.Fields(ty), ""))
			found[source] = ty + " = " + string(values[i][0])
		}
	}
	return found
}

func console(t *testing.T, env *lab.Env, expression string) string {
	cmd := env.Command(env.EnginePath, "console", "-no-color")
	cmd.Stdin = strings.NewReader(expression + "\n")
	result := lab.Capture(cmd)
	labtest.Check(t, result.Err())
	return result.Stdout
}
