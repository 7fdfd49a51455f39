package planner

import "context"

// Check forecasts the stages of an empty environment from the configuration
// alone. It runs no engine, and needs no credentials, state or providers.
func Check(ctx context.Context, request Request) (*Analysis, error) {
	in, err := request.offline()
	if err != nil {
		return nil, err
	}
	return Analyze(ctx, in)
}
