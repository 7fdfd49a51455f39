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

	"tfsplit/internal/lists"
	"tfsplit/internal/textfile"
)

// MaxFileSize is the size limit of one HCL file. It is far above real use.
const MaxFileSize = 16 << 20

// SyntaxError reports a file that is not valid HCL.
type SyntaxError struct {
	Diagnostics hcl.Diagnostics
}

// Error lists the first few errors, each on a line with its file and line number.
func (e *SyntaxError) Error() string {
	const maxLines = 20

	var lines []string
	for _, diagnostic := range e.Diagnostics {
		if diagnostic.Severity != hcl.DiagError {
			continue
		}

		line := diagnostic.Summary + ". " + diagnostic.Detail
		if subject := diagnostic.Subject; subject != nil {
			line = fmt.Sprintf("%s:%d: %s", subject.Filename, subject.Start.Line, line)
		}
		lines = append(lines, line)
	}

	shown, omitted := lists.Head(lines, maxLines)
	text := strings.Join(shown, "\n")
	if omitted > 0 {
		text += fmt.Sprintf("\nAnd %d more.", omitted)
	}

	return text
}

func newSyntaxError(subject hcl.Range, summary, detail string) error {
	diagnostic := &hcl.Diagnostic{Severity: hcl.DiagError, Summary: summary, Detail: detail, Subject: &subject}

	return &SyntaxError{Diagnostics: hcl.Diagnostics{diagnostic}}
}

// ResolvePath returns the path of a file whose name is absolute, or relative to dir.
func ResolvePath(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}

	return filepath.Join(dir, filepath.FromSlash(name))
}

// listConfigFiles returns the names of a module's files in the order in which
// Terraform reads them.
func listConfigFiles(dir string, tofu bool) (primary, overrides []string, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, nil, err
	}

	var names []string
	for _, entry := range entries {
		if !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}

	for _, name := range names {
		// The name main.tf.json has the stem "main" and the extension ".tf".
		nativeName := strings.TrimSuffix(name, ".json")
		jsonSuffix := name[len(nativeName):]
		extension := path.Ext(nativeName)
		stem := strings.TrimSuffix(nativeName, extension)

		isConfigFile := extension == ".tf" || (tofu && extension == ".tofu")
		if !isConfigFile {
			continue
		}

		// OpenTofu reads main.tofu in place of main.tf.
		if tofu && extension == ".tf" && slices.Contains(names, stem+".tofu"+jsonSuffix) {
			continue
		}

		if stem == "override" || strings.HasSuffix(stem, "_override") {
			overrides = append(overrides, name)
		} else {
			primary = append(primary, name)
		}
	}

	return primary, overrides, nil
}

// readHCL reads a file, and checks that it is safe to give to HCL's recursive parser.
func readHCL(dir, name string) ([]byte, error) {
	text, err := textfile.Read(ResolvePath(dir, name), MaxFileSize)
	if err != nil {
		return nil, err
	}

	if err := CheckNesting(text); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}

	return text, nil
}

// parseConfigFile parses a file of a module, in either syntax.
func parseConfigFile(dir, name string) (*hclsyntax.Body, error) {
	text, err := readHCL(dir, name)
	if err != nil {
		return nil, err
	}

	if strings.HasSuffix(name, ".json") {
		return parseJSONConfig(text, name)
	}

	return parseNative(text, name)
}

func parseNative(text []byte, name string) (*hclsyntax.Body, error) {
	file, diags := hclsyntax.ParseConfig(text, name, hcl.InitialPos)

	body, ok := file.Body.(*hclsyntax.Body)
	if diags.HasErrors() || !ok {
		return nil, &SyntaxError{Diagnostics: diags}
	}

	return body, nil
}

// AutomaticVarFiles lists the variable files that Terraform reads without a
// -var-file flag. A later file overrides an earlier one.
func AutomaticVarFiles(dir string) []string {
	// Load has already reported a directory that cannot be read.
	entries, _ := os.ReadDir(dir)

	var standard, auto []string
	for _, entry := range entries {
		nativeName := strings.TrimSuffix(entry.Name(), ".json")

		switch {
		case nativeName == "terraform.tfvars":
			standard = append(standard, entry.Name())
		case strings.HasSuffix(nativeName, ".auto.tfvars"):
			auto = append(auto, entry.Name())
		}
	}

	return append(standard, auto...)
}

// ReadVarFile returns the assignments of a variable file, in either syntax.
func ReadVarFile(dir, name string) (map[string]hclsyntax.Expression, error) {
	text, err := readHCL(dir, name)
	if err != nil {
		return nil, err
	}

	if strings.HasSuffix(name, ".json") {
		return parseJSONVarFile(text, name)
	}

	return parseNativeVarFile(text, name)
}

func parseNativeVarFile(text []byte, name string) (map[string]hclsyntax.Expression, error) {
	body, err := parseNative(text, name)
	if err != nil {
		return nil, err
	}

	if len(body.Blocks) > 0 {
		return nil, newSyntaxError(body.Blocks[0].Range(), "Unexpected block",
			"A variable file holds only lines of the form NAME = VALUE.")
	}

	values := map[string]hclsyntax.Expression{}
	for variable, attr := range body.Attributes {
		if len(attr.Expr.Variables()) > 0 {
			return nil, newSyntaxError(attr.SrcRange, "Variables not allowed",
				"The value of "+variable+" refers to something. Put text in quotes.")
		}
		values[variable] = attr.Expr
	}

	return values, nil
}
