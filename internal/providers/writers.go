package providers

import (
	"slices"

	"tfsplit/internal/terraform/addrs"
)

var (
	// programRunners are the data sources and ephemeral resources that run a program of the user's choice.
	// Such a program may write anything: the common Lambda modules build their packages this way.
	programRunners = []string{"external", "local_command", "shell_script", "toolbox_external"}

	// outputArguments are the arguments with which data sources of many providers save what they read.
	outputArguments = []string{"output_path", "output_file", "result_output_file"}
)

// WritesWhilePlanning reports whether planning a block that sets these arguments may write local files.
func WritesWhilePlanning(resource addrs.Resource, arguments []string) bool {
	// As a managed resource, too, archive_file packs its archive again on each refresh.
	if resource.Type == "archive_file" {
		return true
	}
	if resource.Mode == addrs.Managed {
		return false
	}
	if slices.Contains(programRunners, resource.Type) {
		return true
	}
	return slices.ContainsFunc(arguments, func(name string) bool {
		return slices.Contains(outputArguments, name)
	})
}
