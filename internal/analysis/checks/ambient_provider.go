package checks

import (
	"fmt"

	"tfsplit/splitter"
)

// Access is what a stage does to an existing object through a provider that connects to a cluster.
type Access struct {
	Address string
	At      splitter.Location

	// Provider is the provider's type, such as "kubernetes".
	Provider         string
	HasProviderBlock bool
	// ProviderUnknown is set if the provider's configuration is not known while the stage is planned.
	ProviderUnknown bool

	// Deletes is set for a delete or a replacement.
	Deletes bool

	// StateUID and LiveUID identify the object in the state and on the cluster. Each is empty if it is
	// not known.
	StateUID string
	LiveUID  string
}

// findAmbientProviders finds what would happen on the wrong cluster.
//
// A Kubernetes provider with no configuration, or with an unknown one, does not fail. It connects to
// whichever cluster the environment names, and may delete an object of the same name there.
func findAmbientProviders(facts Facts) []finding {
	var findings []finding
	for _, access := range facts.Accesses {
		found := finding{at: access.At}

		switch {
		case access.Deletes && !access.HasProviderBlock:
			found.harm = fmt.Sprintf("%s would be deleted through the %s provider, which has no provider block "+
				"and so may connect to the wrong cluster.", access.Address, access.Provider)
			found.remedy = "Put the provider block back until its objects are gone."

		case access.ProviderUnknown:
			found.harm = fmt.Sprintf("%s would be read while the configuration of the %s provider is not known, "+
				"so the provider may connect to the wrong cluster.", access.Address, access.Provider)
			found.remedy = "First apply the resources that the provider block refers to, " +
				"and make sure that the next plan does not change them again."

		case access.Deletes && access.isAnotherObject():
			found.harm = fmt.Sprintf("%s would be deleted, but the live object has a different UID from the state: "+
				"it is not the object that was created.", access.Address)
			found.remedy = fmt.Sprintf("Check which cluster the %s provider connects to.", access.Provider)

		default:
			continue
		}

		findings = append(findings, found)
	}

	return findings
}

func (a Access) isAnotherObject() bool {
	return a.StateUID != "" && a.LiveUID != "" && a.StateUID != a.LiveUID
}
