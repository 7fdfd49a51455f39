package providers

import (
	"strconv"

	"tfsplit/internal/kubernetes"
	"tfsplit/internal/terraform/eval"
)

var aws = Provider{
	Type:            "aws",
	IsCloud:         true,
	PlannedSettings: []string{"default_tags"},
	resources: map[string]Resource{
		"aws_acm_certificate": {KnownKeys: &eval.KnownKeys{
			Attribute: "domain_validation_options",
			From:      []string{"domain_name", "subject_alternative_names"},
			Key:       "domain_name",
			Computed:  []string{"resource_record_name", "resource_record_type", "resource_record_value"},
			If:        "validation_method",
			Is:        "DNS",
		}},

		"aws_eks_addon":      {IsAddOn: true, AddOnName: "addon_name"},
		"aws_eks_capability": {IsAddOn: true},
		"aws_eks_cluster": {Cluster: &Cluster{
			Groups:           []string{"eks.amazonaws.com", "networking.k8s.aws", "vpcresources.k8s.aws"},
			GroupsByArgument: map[string][]string{"": {"crd.k8s.amazonaws.com"}, "compute_config": {"karpenter.sh"}},
		}},
		"aws_autoscaling_group":   {IsNodes: true},
		"aws_eks_fargate_profile": {IsNodes: true, IsServerless: true},

		"aws_db_instance":          {IsServer: true},
		"aws_instance":             {IsServer: true},
		"aws_rds_cluster_instance": {IsServer: true},

		"aws_ecr_repository": imageRegistry(
			WrittenName{Argument: "name", before: `\.dkr\.ecr[^/"]+/`, after: endOfName},
		),

		"aws_apprunner_service":   containerService,
		"aws_ecs_service":         containerService,
		"aws_ecs_task_definition": {ManualSteps: ManualSteps{Passes: true}},
		"aws_lambda_function":     {ManualSteps: ManualSteps{Needs: []*ManualStep{pushedImage}}},

		"aws_secretsmanager_secret":         secret(WrittenName{Argument: "name", before: `:secret:`, after: endOfName}),
		"aws_secretsmanager_secret_version": secretVersion,

		"aws_route53_zone": {
			ManualSteps: ManualSteps{Lacks: zoneDelegation, Unless: hasBlock("vpc"), WrittenAs: hostsInZone("name")},
			Scope:       zoneVisibility,
		},
		"aws_route53_record":                   dnsRecord,
		"aws_route53domains_registered_domain": registeredDomain,
		"aws_acm_certificate_validation":       domainProof,
	},
	dataSources: map[string]Resource{
		"aws_secretsmanager_secret_version": secretReader,
		"aws_eks_cluster_auth":              {Offline: true},
		"aws_iam_policy_document":           {Offline: true},
	},
}

// zoneVisibility tells a private zone from the public one of the same name.
func zoneVisibility(attributes kubernetes.Attributes) map[string]string {
	// The resource has vpc blocks. The data source has private_zone or vpc_id.
	private := len(kubernetes.Items(attributes, "vpc")) > 0 ||
		kubernetes.Boolean(attributes["private_zone"], false) ||
		attributes["vpc_id"] != nil

	return map[string]string{"private": strconv.FormatBool(private)}
}
