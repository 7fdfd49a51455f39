package providers

import (
	"testing"

	"tfsplit/internal/terraform/addrs"
)

func TestWritesWhilePlanning(t *testing.T) {
	for _, c := range []struct {
		resource addrs.Resource
		argument string
		want     bool
	}{
		{addrs.Resource{Mode: addrs.Data, Type: "archive_file"}, "source_dir", true},
		{addrs.Resource{Mode: addrs.Managed, Type: "archive_file"}, "source_dir", true},
		{addrs.Resource{Mode: addrs.Data, Type: "external"}, "program", true},
		{addrs.Resource{Mode: addrs.Data, Type: "alicloud_zones"}, "output_file", true},
		{addrs.Resource{Mode: addrs.Data, Type: "alicloud_zones"}, "multi", false},
		{addrs.Resource{Mode: addrs.Data, Type: "local_file"}, "filename", false},
		{addrs.Resource{Mode: addrs.Managed, Type: "shell_script"}, "output_path", false},
	} {
		if got := WritesWhilePlanning(c.resource, []string{c.argument}); got != c.want {
			t.Errorf("%s with %s: got %t, want %t", c.resource, c.argument, got, c.want)
		}
	}
}
