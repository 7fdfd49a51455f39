package providers

var azurerm = Provider{
	Type:    "azurerm",
	IsCloud: true,
	resources: map[string]Resource{
		"azurerm_kubernetes_cluster": {Cluster: &Cluster{
			Groups: []string{
				"acn.azure.com", "approuting.kubernetes.azure.com", "azmonitoring.coreos.com", "karpenter.azure.com",
			},
			GroupsByArgument: map[string][]string{
				"":                            {"snapshot.storage.k8s.io"},
				"key_vault_secrets_provider":  {"secrets-store.csi.x-k8s.io"},
				"node_provisioning_profile":   {"karpenter.sh"},
				"service_mesh_profile":        {"networking.istio.io", "security.istio.io", "telemetry.istio.io"},
				"workload_autoscaler_profile": {"autoscaling.k8s.io", "keda.sh"},
			},
		}},
		"azurerm_arc_kubernetes_cluster_extension":  {IsAddOn: true},
		"azurerm_arc_kubernetes_flux_configuration": {IsAddOn: true},
		"azurerm_kubernetes_cluster_extension":      {IsAddOn: true},
		"azurerm_kubernetes_flux_configuration":     {IsAddOn: true},

		"azurerm_postgresql_flexible_server": {IsServer: true},

		"azurerm_container_registry": imageRegistry(
			WrittenName{Argument: "name", before: `(^|[^\w.-])`, after: `\.azurecr\.io/`},
		),
		"azurerm_container_app":     containerService,
		"azurerm_container_app_job": containerService,
		"azurerm_container_group":   containerService,

		"azurerm_dns_zone": {ManualSteps: ManualSteps{Lacks: zoneDelegation, WrittenAs: hostsInZone("name")}},

		"azurerm_dns_a_record":     dnsRecord,
		"azurerm_dns_aaaa_record":  dnsRecord,
		"azurerm_dns_cname_record": dnsRecord,
		"azurerm_dns_ns_record":    dnsRecord,
		"azurerm_dns_txt_record":   dnsRecord,

		"azurerm_app_service_custom_hostname_binding": domainProof,
		"azurerm_cdn_endpoint_custom_domain":          domainProof,
		"azurerm_cdn_frontdoor_custom_domain":         domainProof,
		"azurerm_container_app_custom_domain":         domainProof,
		"azurerm_static_web_app_custom_domain":        domainProof,
	},
}
