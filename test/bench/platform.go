package bench

import "fmt"

const (
	services         = 200 // module calls, each with a source of its own
	blocksPerService = 10  // repeated terraform_data blocks in each
	operators        = 4   // Helm releases, each with a chart of its own
	kindsPerChart    = 20
	fieldsPerKind    = 400 // about 60 kB of schema

	// PlatformStages is the number of stages that Platform needs: the
	// operators and tenants, the grants of the tenants, and the rest.
	PlatformStages = 3
)

// Platform is a root module of the given number of terraform_data instances, a
// multiple of 2,000, beside 300 manifests and four charts with 5 MB of CRDs.
// It needs an empty cluster, whose kubeconfig is the variable of that name.
func Platform(instances int) Files {
	f := Files{}
	f.printf("providers.tf", platformProviders)
	for o := range operators {
		f.printf("main.tf", platformOperator, o)
		chart(f, o)
	}

	for s := range services {
		f.printf("main.tf", platformCall, s, instances/(services*blocksPerService), s%operators)
		service(f, s)
	}

	return f
}

// service writes one module. Terraform searches all planned changes for each
// reference to a resource, so instances refer to a local that holds one: that
// keeps its time near linear. Nothing repeated lies downstream of a barrier,
// where Terraform would skip it.
func service(f Files, s int) {
	path := fmt.Sprintf("services/s%03d/main.tf", s)
	f.printf(path, serviceHead, s)
	for b := range blocksPerService {
		upstream := `"none"`
		if b%5 > 0 {
			upstream = fmt.Sprintf("values(terraform_data.part%d)[0].id", b-1)
			if b%2 == 1 {
				upstream = fmt.Sprintf("terraform_data.part%d[0].id", b-1)
			}
		}

		repeat, key := "count = var.replicas", "count.index"
		if b%2 == 1 {
			repeat, key = "for_each = local.zones", "each.value"
		}

		f.printf(path, servicePart, b, upstream, repeat, key)
	}

	f.printf(path, serviceCustomResource, s%operators, s/operators%kindsPerChart)
	if s%2 == 0 {
		f.printf(path, serviceConfigMap)
	}
	if s%10 == 0 {
		f.printf(path, serviceTenant)
	}
}

// chart keeps its CRDs in crds/ or in templates/, as real charts do.
func chart(f Files, o int) {
	dir := fmt.Sprintf("charts/operator%d/", o)
	f.printf(dir+"Chart.yaml", "apiVersion: v2\nname: operator%d\nversion: 1.0.0\n", o)
	f.printf(dir+"values.yaml", "crds:\n  enabled: false\n")
	for k := range kindsPerChart {
		path, opening, closing := fmt.Sprintf("%scrds/kind%d.yaml", dir, k), "", ""
		if o%2 == 1 {
			path = fmt.Sprintf("%stemplates/kind%d.yaml", dir, k)
			opening = "{{- if .Values.crds.enabled }}\n"
			closing = "{{- end }}\n"
		}

		f.printf(path, "%s", opening)
		f.printf(path, chartDefinition, o, k)
		for field := range fieldsPerKind {
			f.printf(path, chartField, field)
		}

		f.printf(path, "%s", closing)
	}
}
