package bench

const platformProviders = `variable "kubeconfig" {
  type = string
}

provider "kubernetes" {
  config_path = var.kubeconfig
}

provider "helm" {
  kubernetes = { config_path = var.kubeconfig }
}
`

const platformOperator = `
resource "helm_release" "operator%[1]d" {
  name   = "operator%[1]d"
  chart  = "${path.module}/charts/operator%[1]d"
  values = [yamlencode({ crds = { enabled = true } })]
}
`

const platformCall = `
module "service%03[1]d" {
  source   = "./services/s%03[1]d"
  replicas = %[2]d
  operator = helm_release.operator%[3]d.name
}
`

const serviceHead = `variable "replicas" {
  type = number
}

variable "operator" {
  type = string
}

locals {
  name  = "service%03d"
  zones = { for i in range(var.replicas) : "zone-${i}" => i }
  tags  = merge({ team = "platform" }, { service = local.name })
}
`

const servicePart = `
locals {
  upstream%[1]d = %[2]s
}

resource "terraform_data" "part%[1]d" {
  %[3]s

  input = { name = "${local.name}-${%[4]s}", tags = local.tags, upstream = local.upstream%[1]d }
}
`

const serviceCustomResource = `
resource "kubernetes_manifest" "custom" {
  manifest = {
    apiVersion = "operator%d.example.com/v1"
    kind       = "Kind%d"
    metadata   = { name = local.name, namespace = "default", labels = { operator = var.operator } }
    spec       = { field0 = local.name }
  }
}
`

const serviceConfigMap = `
resource "kubernetes_manifest" "settings" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = local.name, namespace = "default" }
    data       = local.tags
  }
}
`

const serviceTenant = `
resource "terraform_data" "tenant" {}

resource "terraform_data" "grant" {
  for_each = toset([terraform_data.tenant.id])
}

resource "terraform_data" "audit" {
  for_each = toset([for grant in terraform_data.grant : grant.id])
}
`

const chartDefinition = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kind%[2]ds.operator%[1]d.example.com
spec:
  group: operator%[1]d.example.com
  scope: Namespaced
  names: {kind: Kind%[2]d, plural: kind%[2]ds}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
`

const chartField = `                field%[1]d:
                  type: string
                  description: Field %[1]d of the specification, which the operator reconciles until it is observed.
`
