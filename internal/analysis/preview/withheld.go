package preview

import (
	"fmt"
	"strconv"
	"strings"

	"tfsplit/internal/analysis/checks"
	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/config"
)

// withholdGatedProviders marks the providers whose gate failed on a value that may be unknown in the copy
// alone.
func (r *reader) withholdGatedProviders() {
	for _, reported := range r.copyRun.Errors() {
		for _, node := range r.Config.Nodes {
			if node.Kind != config.Provider || !r.maybeUnknown[node] {
				continue
			}

			// A gate is written on one line, so the source line of the error has its name.
			if strings.Contains(reported.Code, strconv.Quote(gateName(node))) {
				r.withheld[node] = true
			}
		}
	}
}

// doubtWithheld returns a doubt for each provider whose resources one apply would plan, and that neither
// the first plan nor the copy has.
//
// Suppose that a provider gets its token from an external data source. The copy leaves that out, because
// its program may write files. So the provider is not asked, and may still refuse a later stage.
func (p *preview) doubtWithheld() []checks.Doubt {
	unplanned := lists.Filter(p.Config.Nodes, func(node *config.Node) bool {
		return node.IsManaged() && p.withheld[node.Provider] && p.wasSkipped(node) &&
			len(p.Forecast.Instances(node)) > 0
	})

	var doubts []checks.Doubt
	for _, blocks := range lists.GroupBy(unplanned, func(node *config.Node) *config.Node { return node.Provider }) {
		provider := blocks[0].Provider

		doubt := doubtAbout(blocks, fmt.Sprintf("%s is configured from something that a preview plan leaves out, "+
			"such as an external data source or an ephemeral value", provider))
		doubt.Remedy = fmt.Sprintf("Change the block of %s to take those values from variables, or apply the "+
			"deletes and replacements as a separate change.", provider)
		doubts = append(doubts, doubt)
	}

	return doubts
}
