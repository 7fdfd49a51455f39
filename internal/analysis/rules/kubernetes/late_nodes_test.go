package kubernetes

import (
	"slices"
	"testing"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/analysis/rules/ruletest"
)

func TestLateNodes(t *testing.T) {
	const source = `resource "aws_eks_cluster" "it" {}
resource "aws_eks_node_group" "it" {
  for_each     = toset([aws_eks_cluster.it.id])
  cluster_name = each.key
}
provider "helm" { kubernetes = { host = aws_eks_cluster.it.endpoint } }
`

	// The barrier applies only if another rule moves the release into an early stage.
	ruletest.Run(t, ruletest.Rules{Apply: LateNodes{}}, map[string]ruletest.Case{
		"a release that is not early": {Source: source + ruletest.Release("app", "")},
	})

	ruletest.Run(t, ruletest.Rules{Apply: withMissingCRDs{}}, map[string]ruletest.Case{
		"a release that installs a CRD": {
			Source: source +
				ruletest.Release("app", "") +
				ruletest.Manifest("w", "example.com/v1", "Widget", "default", "") +
				ruletest.Chart("app", ruletest.WidgetCRD),
			Apply: []string{
				"helm_release.app < kubernetes_manifest.w (crd, proven)",
				"aws_eks_node_group.it[*] < helm_release.app (order, inferred)",
			},
		},
	})
}

// withMissingCRDs runs LateNodes together with a rule that makes a release early.
type withMissingCRDs struct{ LateNodes }

func (rule withMissingCRDs) Check(m *model.Model) []model.Finding {
	return slices.Concat(rule.LateNodes.Check(m), MissingCRDs{}.Check(m))
}
