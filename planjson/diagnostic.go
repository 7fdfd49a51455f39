package planjson

import (
	"fmt"
	"regexp"
	"strings"

	tfaddr "github.com/hashicorp/terraform-registry-address"

	"tfsplit/internal/terraform/addrs"
)

// String returns the diagnostic as the engine prints it without colour, less
// the values that the engine shows beside the code, and less the lines of any
// file but the configuration's. It holds no remedy.
func (d Diagnostic) String() string {
	severity := "Error"
	if d.Warning {
		severity = "Warning"
	}
	var place []string
	if !d.Address.IsZero() {
		place = append(place, "  with "+d.Address.String()+",")
	} else if d.provider != "" {
		place = append(place, "  with "+d.provider+",")
	}
	if d.Range.File != "" {
		on := fmt.Sprintf("  on %s line %d", d.Range.File, d.Range.Line)
		if d.Context != "" {
			on += ", in " + d.Context
		}
		place = append(place, on+":")
	}
	if d.Code != "" && configurationFile.MatchString(d.Range.File) {
		for i, line := range strings.Split(d.Code, "\n") {
			place = append(place, fmt.Sprintf("%4d: %s", d.CodeLine+i, strings.TrimSuffix(line, "\r")))
		}
	}
	text := severity + ": " + d.Summary
	for _, part := range []string{strings.Join(place, "\n"), strings.TrimSpace(d.Detail)} {
		if part != "" {
			text += "\n\n" + part
		}
	}
	return text
}

// configurationFile lists what may be quoted, since the files that hold
// secrets, those of -var-file and -backend-config, can have any name.
var configurationFile = regexp.MustCompile(`\.(tf|tofu)(\.json)?$`)

// setSubject takes the address of a diagnostic. One that names neither a
// resource nor a provider is dropped: the range still says where it is.
func (d *Diagnostic) setSubject(address string) {
	if instance, err := addrs.ParseInstance(address); err == nil {
		d.Address = instance
	} else if provider, ok := parseProvider(address); ok {
		d.Provider, d.provider = provider, address
	}
}

// providerAddress ends in the instance key that OpenTofu allows after an alias.
var providerAddress = regexp.MustCompile(`^(?:(module\..+)\.)?provider\["([^"]+)"\](?:\.([^.\[]+))?(?:\[.*\])?$`)

func parseProvider(address string) (Provider, bool) {
	match := providerAddress.FindStringSubmatch(address)
	if match == nil {
		return Provider{}, false
	}
	module, err := addrs.ParseModuleInstance(match[1])
	return Provider{Module: module.Module(), Type: providerType(match[2]), Alias: match[3]}, err == nil
}

// providerType is empty for what is not a provider's source address.
func providerType(source string) string {
	provider, _ := tfaddr.ParseProviderSource(source)
	return provider.Type
}

// slashed does not depend on the system, since a log may come from another one.
func slashed(path string) string { return strings.ReplaceAll(path, `\`, "/") }
