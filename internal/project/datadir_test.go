package project

import (
	"strings"
	"testing"
)

func resolve(t *testing.T, options Options, files string) *Root {
	t.Helper()

	options.Dir = writeDir(t, "-- main.tf --\n"+files)
	root, err := Resolve(options, Environ{})
	if err != nil {
		t.Fatal(err)
	}

	return root
}

func TestEachBackendHasItsOwnDataDirectory(t *testing.T) {
	fromFile := Options{BackendConfig: []string{"backend.hcl"}}
	seen := map[string]bool{}

	for _, root := range []*Root{
		resolve(t, Options{}, ""),
		resolve(t, Options{Environment: "staging"}, ""),
		resolve(t, Options{Environment: "../production"}, ""),
		resolve(t, Options{Environment: "staging", BackendConfig: []string{"key=planted"}}, ""),
		resolve(t, Options{BackendConfig: []string{"key=planted"}}, ""),
		resolve(t, fromFile, "-- backend.hcl --\nkey = \"a\"\n"),
		resolve(t, fromFile, "-- backend.hcl --\nkey = \"b\"\n"),
	} {
		dir := root.isolatedDataDir
		isInside := dir == "" || strings.HasPrefix(dir, ".terraform")
		if seen[dir] || !isInside || strings.Contains(dir, "planted") {
			t.Errorf("%+v got the data directory %q", root.Options, dir)
		}
		seen[dir] = true
	}
}

func TestAnEnvironmentKeepsTheSelectedWorkspace(t *testing.T) {
	root := resolve(t, Options{Environment: "staging"}, "-- .terraform/environment --\nblue")
	if got := root.ForcedWorkspace(); got != "blue" {
		t.Errorf("got %q", got)
	}
}

func TestAnEnvironmentMustBeChosenUnlessTheUserRanInit(t *testing.T) {
	const (
		s3        = "-- backend.tf --\nterraform {\n  backend \"s3\" {}\n}\n"
		providers = "-- .terraform/providers/a --\n"
		isolated  = "-- .terraform/tfsplit/staging-1/terraform.tfstate --\n"
		record    = "-- .terraform/terraform.tfstate --\n{\"backend\": {\"type\": \"s3\"}}\n"
	)
	for files, isRefused := range map[string]bool{
		"":                     true,
		providers + isolated:   true,
		s3 + providers:         true,
		providers:              false,
		s3 + isolated + record: false,
	} {
		err := resolve(t, Options{Environments: []string{"staging", "production"}}, files).checkEnvironmentChosen()
		if (err != nil) != isRefused || isRefused && !strings.Contains(err.Error(), "staging, production") {
			t.Errorf("with\n%s\ngot %v", files, err)
		}
	}
}
