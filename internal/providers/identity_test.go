package providers

import "testing"

func TestLookups(t *testing.T) {
	for _, c := range []struct{ resourceType, lookup, resource, want string }{
		{"aws_s3_bucket", `"bucket": "a"`, `"bucket": "a"`, "asks"},
		{"aws_s3_bucket", `"bucket": "a"`, `"bucket": "b"`, "excludes"},
		{"aws_s3_bucket", `"bucket": "a"`, `"bucket": "?"`, "may find"},
		{"aws_route53_zone", `"name": "example.com."`, `"name": "example.com"`, "asks"},
		{"aws_route53_zone", `"name": "a", "private_zone": false`, `"name": "a", "vpc": [{}]`, "excludes"},
		{"aws_route53_zone", `"name": "a", "private_zone": true`, `"name": "a", "vpc": [{}]`, "asks"},
		{"aws_db_instance", `"db_instance_identifier": "a"`, `"identifier": "a"`, "asks"},
		{
			"aws_eks_node_group",
			`"cluster_name": "c", "node_group_name": "a"`,
			`"cluster_name": "d", "node_group_name": "a"`,
			"excludes",
		},
		{
			"azurerm_subnet",
			`"name": "a", "resource_group_name": "x"`,
			`"name": "a", "resource_group_name": "y"`,
			"excludes",
		},
		{"aws_vpc", `"filter": [{"name": "tag:Name", "values": ["main-*"]}]`, `"tags": {"Name": "main-1"}`, "asks"},
		{"aws_subnet", `"tags": {"Tier": "private"}`, `"tags": {"Tier": "public"}`, "excludes"},
		{"aws_subnet", `"tags": {"Tier": "private"}`, ``, "may find"},
		{"aws_subnet", `"filter": [{"name": "vpc-id", "values": ["v1"]}]`, `"vpc_id": "v2"`, "excludes"},
	} {
		lookup := IdentityOf(c.resourceType, attributesOf(t, "{"+c.lookup+"}"))
		resource := IdentityOf(c.resourceType, attributesOf(t, "{"+c.resource+"}"))
		got := "may find"
		if lookup.AsksFor(resource) {
			got = "asks"
		} else if lookup.Excludes(resource) {
			got = "excludes"
		}
		if got != c.want {
			t.Errorf("%s {%s} on {%s}: %s, want %s", c.resourceType, c.lookup, c.resource, got, c.want)
		}
	}
}
