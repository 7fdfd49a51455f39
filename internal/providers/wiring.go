package providers

// This file tells, by the words in a type's name, which resources others need although
// nothing refers to them. The words are much the same in every cloud.

import (
	"slices"
	"strings"

	"tfsplit/internal/terraform/addrs"
)

// wiringWords are in the names of the types that give other resources a network path, an
// address or a permission.
var wiringWords = []string{
	// Network paths.
	"acl_rule", "egress_rule", "firewall", "ingress_rule", "internet_gateway", "nat", "network_link",
	"networking_connection", "peering", "private_endpoint", "route", "router", "security_group_rule",
	"security_rule", "secgroup_rule", "server_network", "vpc_endpoint",

	// Addresses, and the load balancer in front of a server.
	"ec2_tag", "eip", "floating_ip", "floatingip", "lb_listener", "lb_member", "lb_rule", "load_balancer_network",
	"load_balancer_service", "load_balancer_target", "record",

	// Permissions.
	"access_entry", "access_policy", "federated_identity_credential", "iam_binding", "iam_member",
	"openid_connect_provider", "project_service", "role_policy", "sql_database", "sql_user",

	// Links between two resources.
	"assignment", "association", "attachment",
}

// IsWiring reports whether a type of resource makes those that it refers to work, as a
// route does for a subnet, or a policy attachment for a role.
func IsWiring(resourceType string) bool {
	words := resourceType + "_"

	return slices.ContainsFunc(wiringWords, func(word string) bool { return strings.Contains(words, "_"+word+"_") })
}

// IsPartOf reports whether one type configures a part of another, as
// azurerm_postgresql_flexible_server_database does of azurerm_postgresql_flexible_server.
func IsPartOf(partType, wholeType string) bool {
	return strings.HasPrefix(partType, wholeType+"_")
}

// IsGeneric reports whether a type says nothing about what its resources are for.
func IsGeneric(resource addrs.Resource) bool {
	return resource.Type == TerraformData || resource.ImpliedProvider() == null.Type
}

// HoldsOnlyValues reports whether a resource only makes a value or a local file, and so
// cannot be a cluster or a server.
func HoldsOnlyValues(resource addrs.Resource) bool {
	types := []string{archive.Type, local.Type, random.Type, time.Type, tls.Type}

	return slices.Contains(types, resource.ImpliedProvider())
}
