package providers

var archive = Provider{
	Type: "archive",
	resources: map[string]Resource{
		"archive_file": {FileArgument: "output_path"},
	},
}
