package planjson

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	tfaddr "github.com/hashicorp/terraform-registry-address"

	"tfsplit/internal/terraform/addrs"
)

// Diagnostic is an error or a warning, in Terraform's own words.
type Diagnostic struct {
	Warning bool
	Summary string
	Detail  string
	// Address is set if the diagnostic names a resource instance, and Provider if it
	// names a provider. Many diagnostics name neither, and have only a Range.
	Address  Address
	Provider Provider
	Range    Range
	// Context is the header of the block around Range. Code is the quoted source, whose
	// first line has the number CodeLine. The values that Terraform shows beside the
	// source are dropped, because they may be secret.
	Context  string
	Code     string
	CodeLine int
	Class    Class

	// providerText is Provider as Terraform wrote it, with its registry.
	providerText string
}

// Range is a position in a file. Output for people gives only File and Line.
type Range struct {
	// File is relative to the root module, with forward slashes.
	File         string
	Line, Column int
}

// String returns the diagnostic as Terraform prints it with -no-color. It leaves out
// the values that Terraform shows beside the source, and quotes source only from
// configuration files. It does not include the remedy.
func (d Diagnostic) String() string {
	text := "Error: " + d.Summary
	if d.Warning {
		text = "Warning: " + d.Summary
	}

	if lines := d.locationLines(); len(lines) > 0 {
		text += "\n\n" + strings.Join(lines, "\n")
	}
	if detail := strings.TrimSpace(d.Detail); detail != "" {
		text += "\n\n" + detail
	}

	return text
}

// configurationFile matches the files that may be quoted. It lists what is allowed,
// because the files that hold secrets, those of -var-file and -backend-config, can have
// any name.
var configurationFile = regexp.MustCompile(`\.(tf|tofu)(\.json)?$`)

// locationLines returns the paragraph between the summary and the detail.
func (d Diagnostic) locationLines() []string {
	var lines []string

	if !d.Address.IsZero() {
		lines = append(lines, "  with "+d.Address.String()+",")
	} else if d.providerText != "" {
		lines = append(lines, "  with "+d.providerText+",")
	}

	if d.Range.File != "" {
		position := fmt.Sprintf("  on %s line %d", d.Range.File, d.Range.Line)
		if d.Context != "" {
			position += ", in " + d.Context
		}
		lines = append(lines, position+":")
	}

	if d.Code != "" && configurationFile.MatchString(d.Range.File) {
		for i, line := range strings.Split(d.Code, "\n") {
			lines = append(lines, fmt.Sprintf("%4d: %s", d.CodeLine+i, strings.TrimSuffix(line, "\r")))
		}
	}

	return lines
}

// compareDiagnostics orders diagnostics by position, then by address, then by text.
func compareDiagnostics(a, b Diagnostic) int {
	return cmp.Or(
		cmp.Compare(a.Range.File, b.Range.File),
		cmp.Compare(a.Range.Line, b.Range.Line),
		a.Address.Compare(b.Address),
		cmp.Compare(a.Summary, b.Summary),
		cmp.Compare(a.Detail, b.Detail),
	)
}

// setSubject sets Address or Provider from the address that a diagnostic names. It
// ignores an address that is neither, since the range still says where the problem is.
func (d *Diagnostic) setSubject(address string) {
	if instance, err := addrs.ParseInstance(address); err == nil {
		d.Address = instance
		return
	}

	if provider, ok := parseProvider(address); ok {
		d.Provider = provider
		d.providerText = address
	}
}

// providerAddress matches module.a.provider["registry.terraform.io/hashicorp/aws"].alias.
// The module and the alias are optional, and OpenTofu allows an instance key at the end.
var providerAddress = regexp.MustCompile(`^(?:(module\..+)\.)?provider\["([^"]+)"\](?:\.([^.\[]+))?(?:\[.*\])?$`)

func parseProvider(address string) (Provider, bool) {
	match := providerAddress.FindStringSubmatch(address)
	if match == nil {
		return Provider{}, false
	}

	module, err := addrs.ParseModuleInstance(match[1])
	provider := Provider{Module: module.Module(), Type: providerType(match[2]), Alias: match[3]}

	return provider, err == nil
}

// providerType returns the last part of a provider's source address, or "" if the text
// is not one.
func providerType(source string) string {
	provider, _ := tfaddr.ParseProviderSource(source)
	return provider.Type
}

// withForwardSlashes is like filepath.ToSlash, but does the same on every system,
// because a log may come from another one.
func withForwardSlashes(path string) string {
	return strings.ReplaceAll(path, `\`, "/")
}
