package analysis

import (
	"context"

	"tfsplit/internal/analysis/barrier"
	"tfsplit/internal/analysis/preview"
	"tfsplit/internal/project"
	"tfsplit/internal/terraform/config"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// source is what tells of an environment: a live engine, saved output, or the knowledge that it is empty.
type source interface {
	// run is what an untargeted plan said. It is never nil.
	run() *planjson.Run
	basis() splitter.Basis
	// invalid returns the problems that need no analysis.
	invalid(*config.Config) []string
	// inform adds what the source knows to what a graph is built from.
	inform(*barrier.Input)
	// confirm asks what a failed plan hides, where there is an engine to ask.
	confirm(context.Context, *project.Root, preview.Input) (preview.Result, error)
}

// Check forecasts the stages of an empty environment from the configuration
// alone. It runs no engine, and needs no credentials, state or providers.
func Check(ctx context.Context, request Request) (*Analysis, error) {
	if err := request.enter(ctx); err != nil {
		return nil, err
	}
	return analyze(ctx, request, empty{})
}

// empty is an environment that holds nothing, so that no value is lacking either.
type empty struct{}

func (empty) run() *planjson.Run                { return &planjson.Run{HasValues: true} }
func (empty) basis() splitter.Basis             { return splitter.FromConfiguration }
func (empty) invalid(c *config.Config) []string { return staticProblems(c) }
func (empty) inform(*barrier.Input)             {}
