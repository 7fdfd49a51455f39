package kubernetes

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
)

func TestReleaseReadiness(t *testing.T) {
	rules := ruletest.Rules{Apply: ReleaseReadiness{}, Destroy: ControllersOnDestroy{}}

	ruletest.Run(t, rules, map[string]ruletest.Case{
		"a release waits for an address": {
			Recorded: "address-pool-readiness",
			Apply:    []string{"helm_release.gateway takes kubernetes_manifest.pool (readiness)"},
		},
		"what its objects name, and the driver of that": {
			Source: ruletest.OneCluster +
				ruletest.Release("app", "") +
				ruletest.Release("driver", "wait = false") + `resource "kubernetes_storage_class_v1" "fast" {
  metadata { name = "fast" }
  storage_provisioner = "disks.example.com"
}
` +
				ruletest.Manifest("login", "v1", "Secret", "default", "") +
				ruletest.Manifest("unrelated", "v1", "Secret", "default", "") +
				ruletest.Chart("app",
					"{apiVersion: v1, kind: Pod, spec: {imagePullSecrets: [{name: login}]}}",
					"{apiVersion: v1, kind: PersistentVolumeClaim, spec: {storageClassName: fast}}") +
				ruletest.Chart("driver",
					"{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: disks.example.com}}"),
			Apply: []string{
				`helm_release.app takes kubernetes_manifest.login kubernetes_storage_class_v1.fast
				helm_release.driver (readiness)`,
			},
			Destroy: []string{"helm_release.app < helm_release.driver (order, known)"},
		},
		"a well-known controller, which also outlives it": {
			Source: ruletest.OneCluster +
				ruletest.Release("app", "") +
				ruletest.Release("metallb", "") +
				ruletest.Chart("app", "{apiVersion: v1, kind: Service, spec: {type: LoadBalancer}}") +
				ruletest.Chart("metallb"),
			Apply:   []string{"helm_release.app takes helm_release.metallb (readiness)"},
			Destroy: []string{"helm_release.app < helm_release.metallb (order, known)"},
		},
		"two that serve each other make no cycle": {
			Source: ruletest.OneCluster +
				ruletest.Release("metallb", "wait = false") +
				ruletest.Release("traefik", "wait = false") +
				ruletest.Chart("metallb", "{apiVersion: networking.k8s.io/v1, kind: Ingress}") +
				ruletest.Chart("traefik",
					"{apiVersion: v1, kind: Service, spec: {type: LoadBalancer}}"),
			Destroy: []string{"helm_release.metallb < helm_release.traefik (order, known)"},
		},
		"an atomic release waits whatever wait says": {
			Source: ruletest.OneCluster +
				ruletest.Release("atomic", "wait = false\natomic = true") +
				ruletest.Release("hasty", "wait = false") +
				ruletest.Manifest("login", "v1", "Secret", "default", "") +
				ruletest.Chart("atomic", "{apiVersion: v1, kind: Pod, spec: {imagePullSecrets: [{name: login}]}}") +
				ruletest.Chart("hasty", "{apiVersion: v1, kind: Pod, spec: {imagePullSecrets: [{name: login}]}}"),
			Apply: []string{"helm_release.atomic takes kubernetes_manifest.login (readiness)"},
		},
		"the policies of its role, and the pod network": {
			Source: ruletest.OneCluster + `resource "aws_iam_role" "app" {}
resource "aws_iam_role_policy_attachment" "app" { role = aws_iam_role.app.name }
resource "aws_lambda_function" "unrelated" { role = aws_iam_role.app.arn }
` +
				ruletest.Release("app", "description = aws_iam_role.app.arn") +
				ruletest.Release("cilium", ""),
			Apply: []string{
				"helm_release.app takes helm_release.cilium aws_iam_role_policy_attachment.app (readiness)",
			},
		},
		"not the rest of a module that holds the cluster too": {
			Source: `module "all" { source = "./all" }
-- all/main.tf --
resource "aws_eks_cluster" "it" {}
resource "aws_eks_node_group" "it" { cluster_name = aws_eks_cluster.it.id }
resource "aws_db_instance" "unrelated" {}
provider "helm" { kubernetes = { host = aws_eks_cluster.it.endpoint } }
` + ruletest.Release("app", ""),
			Apply: []string{"module.all.helm_release.app takes module.all.aws_eks_node_group.it (readiness)"},
		},
		"the rest of its module, and its cluster's nodes": {
			Source: `resource "aws_eks_cluster" "it" {}
resource "aws_eks_node_group" "it" { cluster_name = aws_eks_cluster.it.id }
resource "aws_s3_bucket" "unrelated" { bucket = aws_eks_cluster.it.id }
provider "helm" { kubernetes = { host = aws_eks_cluster.it.endpoint } }
module "m" { source = "./m" }
-- m/main.tf --
resource "aws_iam_role" "it" {}
resource "aws_route53_record" "after" { name = helm_release.app.name }
` +
				ruletest.Release("app", ""),
			Apply: []string{
				"module.m.helm_release.app takes aws_eks_node_group.it module.m.aws_iam_role.it (readiness)",
			},
		},
	})
}
