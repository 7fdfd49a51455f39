package providers

var archive = Provider{
	Type:        "archive",
	IsStateOnly: true,
	resources: map[string]Resource{
		"archive_file": {FileArgument: "output_path"},
	},
}
