package lab

import "regexp"

var (
	kubernetesArgument = regexp.MustCompile(`(?m)^( *kubernetes) *= *\{`)
	oneLineProvider    = regexp.MustCompile(`(?m)^(provider "helm" \{) (.*) \}$`)
	setArgument        = regexp.MustCompile(`(?m)^ *(set|set_sensitive) *= *\[\{ *(name = .*?), (value = .*?) *\}\]$`)
)

// forHelm2 rewrites a scenario for the helm provider 2.x, which takes blocks
// where 3.x takes arguments. It knows only the forms that the scenarios use.
func forHelm2(source []byte) []byte {
	source = oneLineProvider.ReplaceAll(source, []byte("$1\n  $2\n}"))
	source = kubernetesArgument.ReplaceAll(source, []byte("$1 {"))
	return setArgument.ReplaceAll(source, []byte("  $1 {\n    $2\n    $3\n  }"))
}
