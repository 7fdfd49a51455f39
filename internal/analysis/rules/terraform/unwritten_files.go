package terraform

import (
	"fmt"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/project/settings"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// UnwrittenFiles warns of a missing file that no pending change writes, where no plan has got as far as the read. Most
// often it is an input that the user has not put in place yet, so no stage would help.
type UnwrittenFiles struct{}

// Name implements model.Rule.
func (UnwrittenFiles) Name() string { return "unwritten-files" }

// Check implements model.Rule.
func (UnwrittenFiles) Check(m *model.Model) []model.Finding {
	likelyReads := sync.OnceValue(func() map[hcl.Range]bool { return failingReads(m.Forecast().Guess()) })

	var findings []model.Finding
	for _, read := range slices.Concat(m.Forecast().FileReads(false), readsBehindUnknownPaths(m)) {
		// A plan reports the read that it reached, and FixedPaths the read that fails every plan.
		if !read.Missing || wasReached(m, read) || isReadByValidation(read) {
			continue
		}
		if !m.FileSuppliers(read.Node, read.Path, read.PathFrom).IsEmpty() || isOrdered(m, read.Node) {
			continue
		}

		warning := model.Warning{
			Kind:   splitter.WarnUnsure,
			At:     model.Location(read.At),
			Cause:  fmt.Sprintf("%s reads a file that is not there, and no change is known to write it.", read.Node),
			Remedy: "Put the file there first, or name what writes it in an order or a step in .tfsplit.yaml.",
		}
		// "tfsplit check" often runs in a checkout that lacks the files with secrets.
		if m.Plan() != nil && likelyReads()[read.At] {
			warning.LikelyToFail = read.Node
		}

		findings = append(findings, warning)
	}
	return findings
}

// readsBehindUnknownPaths returns one failing read for each call whose path no plan knows yet, although a sample does.
// It leaves out a reader that depends on any change that may write a file, whose path may be just as unknown.
func readsBehindUnknownPaths(m *model.Model) []eval.FileRead {
	if len(m.Errors()) == 0 {
		return nil
	}

	seen := map[hcl.Range]bool{}
	for _, read := range m.Forecast().FileReads(false) {
		seen[read.At] = true
	}

	var reads []eval.FileRead
	for _, read := range m.Forecast().Sample().FileReads(false) {
		if read.Missing && !seen[read.At] && len(m.PossibleFileWriters("", read.Node.Dependencies)) == 0 {
			seen[read.At] = true
			reads = append(reads, read)
		}
	}
	return reads
}

// wasReached reports whether the plan got as far as a read. It did not if it failed on the keys of the reader.
func wasReached(m *model.Model, read eval.FileRead) bool {
	failedOnKeys := read.Instance != nil &&
		slices.ContainsFunc(m.Forecast().RequiredArguments(read.Node), eval.RequiredArgument.IsUnknownInPlan)

	return m.Forecast().Reached(read.Node) && !failedOnKeys
}

// isOrdered reports whether an order or a step delays a node, or something that uses it.
func isOrdered(m *model.Model, reader *config.Node) bool {
	isRelated := func(consumer model.Consumer) bool {
		node := consumer.Node
		return node != nil && (node == reader || m.DependsOn(node, reader) || m.DependsOn(reader, node))
	}

	return slices.ContainsFunc(m.Hints().Order, func(order settings.Order) bool {
		return slices.ContainsFunc(order.Then, func(then settings.Address) bool {
			return slices.ContainsFunc(consumersOf(m, then.Target), isRelated)
		})
	})
}

// failingReads returns where a forecast reads a missing file, except in instances that may turn out not to exist.
func failingReads(forecast *eval.Forecast) map[hcl.Range]bool {
	failing := map[hcl.Range]bool{}
	for _, read := range forecast.FileReads(false) {
		if read.Missing && (read.Instance == nil || !read.Instance.Address.HasUnknownKey()) {
			failing[read.At] = true
		}
	}
	return failing
}
