package checks

import (
	"fmt"

	"tfsplit/splitter"
)

// Access is what a stage does to an existing object through a provider of clusters.
type Access struct {
	Address string
	At      splitter.Location
	// Provider is the provider's type.
	Provider string
	// Deletes is set for a replacement too.
	Deletes          bool
	HasProviderBlock bool
	// ProviderUnknown is set when the provider's configuration is not known while the stage is planned.
	ProviderUnknown bool
	// StateUID and LiveUID are empty where they are not known.
	StateUID, LiveUID string
}

// ambientProvider finds what would happen on whichever cluster the environment names.
func ambientProvider(facts Facts) []finding {
	var findings []finding
	for _, a := range facts.Accesses {
		f := finding{guard: AmbientProvider, at: a.At}
		switch {
		case a.Deletes && !a.HasProviderBlock:
			f.harm = fmt.Sprintf("%s would be deleted through the %s provider, which has no provider block, so on whichever cluster the environment names.", a.Address, a.Provider)
			f.remedy = "Put the provider block back until its objects are gone."
		case a.ProviderUnknown:
			f.harm = fmt.Sprintf("%s would be read while the configuration of the %s provider is not known, so from whichever cluster the environment names.", a.Address, a.Provider)
			f.remedy = "Apply what the provider is configured from first, and make sure that it then stays unchanged."
		case a.Deletes && a.StateUID != "" && a.LiveUID != "" && a.StateUID != a.LiveUID:
			f.harm = fmt.Sprintf("%s would be deleted, but the live object has another UID than the state: it is not the object that was created.", a.Address)
			f.remedy = fmt.Sprintf("Check which cluster the %s provider connects to.", a.Provider)
		default:
			continue
		}
		findings = append(findings, f)
	}
	return findings
}
