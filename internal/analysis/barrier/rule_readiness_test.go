package barrier

import "testing"

func TestReadiness(t *testing.T) {
	testRule(t, readiness, map[string]ruleCase{
		"a release waits for an address": {recorded: "address-pool-readiness", ties: "helm_release.gateway takes kubernetes_manifest.pool (readiness)"},
		"what its objects name, and the driver of that": {
			source: oneCluster + release("app", "") + release("driver", "wait = false") + `resource "kubernetes_storage_class_v1" "fast" {
  metadata { name = "fast" }
  storage_provisioner = "disks.example.com"
}
` + manifest("login", "v1", "Secret", "default", "") + manifest("unrelated", "v1", "Secret", "default", "") +
				chart("app", "{apiVersion: v1, kind: Pod, spec: {imagePullSecrets: [{name: login}]}}", "{apiVersion: v1, kind: PersistentVolumeClaim, spec: {storageClassName: fast}}") +
				chart("driver", "{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: disks.example.com}}"),
			ties: "helm_release.app takes kubernetes_manifest.login kubernetes_storage_class_v1.fast helm_release.driver (readiness)",
			down: "helm_release.app < helm_release.driver (order, known)",
		},
		"a well-known controller, which also outlives it": {
			source: oneCluster + release("app", "") + release("metallb", "") + chart("app", "{apiVersion: v1, kind: Service, spec: {type: LoadBalancer}}") + chart("metallb"),
			ties:   "helm_release.app takes helm_release.metallb (readiness)",
			down:   "helm_release.app < helm_release.metallb (order, known)",
		},
		"two that serve each other make no cycle": {
			source: oneCluster + release("metallb", "wait = false") + release("traefik", "wait = false") +
				chart("metallb", "{apiVersion: networking.k8s.io/v1, kind: Ingress}") + chart("traefik", "{apiVersion: v1, kind: Service, spec: {type: LoadBalancer}}"),
			down: "helm_release.metallb < helm_release.traefik (order, known)",
		},
		"the rest of its module, and its cluster's nodes": {
			source: `resource "aws_eks_cluster" "it" {}
resource "aws_eks_node_group" "it" { cluster_name = aws_eks_cluster.it.id }
resource "aws_s3_bucket" "unrelated" { bucket = aws_eks_cluster.it.id }
provider "helm" { kubernetes = { host = aws_eks_cluster.it.endpoint } }
module "m" { source = "./m" }
-- m/main.tf --
resource "aws_iam_role" "it" {}
resource "aws_route53_record" "after" { name = helm_release.app.name }
` + release("app", ""),
			ties: "module.m.helm_release.app takes aws_eks_node_group.it module.m.aws_iam_role.it (readiness)",
		},
	})
}
