package providers

import "tfsplit/splitter"

var local = Provider{
	Type:        "local",
	IsStateOnly: true,
	Effect:      splitter.Replace,
	Defaults:    Defaults{"file_permission": "0777", "directory_permission": "0777"},
	resources:   localFiles,
	dataSources: localFiles,
}

var localFiles = map[string]Resource{
	"local_file": {FileArgument: "filename"},
	"local_sensitive_file": {
		FileArgument: "filename",
		Defaults:     Defaults{"file_permission": "0700", "directory_permission": "0700"},
	},
}
