package config

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/textfile"
)

// MaxFileSize is the limit on one file of HCL, far above real use.
const MaxFileSize = 16 << 20

// SyntaxError is a file that is not valid HCL.
type SyntaxError struct {
	Diagnostics hcl.Diagnostics
}

func (e *SyntaxError) Error() string {
	const maxLines = 20
	var lines []string
	for i, d := range e.Diagnostics {
		if len(lines) == maxLines {
			lines = append(lines, fmt.Sprintf("And %d more.", len(e.Diagnostics)-i))
			break
		}
		if d.Severity != hcl.DiagError {
			continue
		}
		where := ""
		if d.Subject != nil {
			where = fmt.Sprintf("%s:%d: ", d.Subject.Filename, d.Subject.Start.Line)
		}
		lines = append(lines, where+d.Summary+". "+d.Detail)
	}
	return strings.Join(lines, "\n")
}

func syntaxError(at hcl.Range, summary, detail string) error {
	return &SyntaxError{hcl.Diagnostics{{Severity: hcl.DiagError, Summary: summary, Detail: detail, Subject: &at}}}
}

// configFiles lists the files of a module in the order that the engine reads
// them, override files last. OpenTofu reads x.tofu in place of x.tf.
func configFiles(dir string, tofu bool) (primary, overrides []string, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, nil, err
	}
	var names []string
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() && !strings.HasPrefix(name, ".") {
			names = append(names, name)
		}
	}
	for _, name := range names {
		native := strings.TrimSuffix(name, ".json")
		extension := path.Ext(native)
		stem := strings.TrimSuffix(native, extension)
		switch {
		case extension != ".tf" && (extension != ".tofu" || !tofu):
		case extension == ".tf" && tofu && slices.Contains(names, stem+".tofu"+name[len(native):]):
		case stem == "override" || strings.HasSuffix(stem, "_override"):
			overrides = append(overrides, name)
		default:
			primary = append(primary, name)
		}
	}
	return primary, overrides, nil
}

// Resolve returns the path of a file that is named relative to dir, or absolutely.
func Resolve(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, filepath.FromSlash(name))
}

// readHCL reads a file that is safe to hand to a recursive parser.
func readHCL(dir, name string) ([]byte, error) {
	text, err := textfile.Read(Resolve(dir, name), MaxFileSize)
	if err != nil {
		return nil, err
	}
	if err := CheckNesting(text); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return text, nil
}

func parseFile(dir, name string) (*hclsyntax.Body, error) {
	text, err := readHCL(dir, name)
	if err != nil {
		return nil, err
	}
	if strings.HasSuffix(name, ".json") {
		return parseJSON(text, name)
	}
	return parseNative(text, name)
}

func parseNative(text []byte, name string) (*hclsyntax.Body, error) {
	file, diags := hclsyntax.ParseConfig(text, name, hcl.InitialPos)
	body, ok := file.Body.(*hclsyntax.Body)
	if diags.HasErrors() || !ok {
		return nil, &SyntaxError{diags}
	}
	return body, nil
}
