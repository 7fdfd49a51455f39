package providers

import (
	"regexp"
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

// localFileWord matches the name of a type or of an argument that has to do with local files or programs.
var localFileWord = regexp.MustCompile(`(^|_)(path|file|filename|dir|directory|kubeconfig|script|command|exec)(_|$)`)

// MayWriteFiles reports whether the provider may write a local file for a block that sets these arguments.
//
// The providers that have a file in this package write none but those listed there. For any other, the names of
// the type and of its arguments decide. A cluster counts too, because one such as kind_cluster saves a kubeconfig.
func MayWriteFiles(resource addrs.Resource, arguments []string) bool {
	facts := ForResource(resource)
	isManaged := resource.Mode == addrs.Managed
	if WritesWhilePlanning(resource, arguments) || (isManaged && facts.FileArgument != "") {
		return true
	}

	isKnownProvider := ForProvider(resource.ImpliedProvider()).Type != ""
	if isKnownProvider || !isManaged {
		return false
	}

	return facts.Cluster != nil || localFileWord.MatchString(resource.Type) ||
		slices.ContainsFunc(arguments, localFileWord.MatchString)
}
