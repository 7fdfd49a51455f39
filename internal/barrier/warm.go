package barrier

import (
	"context"
	"runtime"
)

// Warm reads the charts of the releases whose arguments the configuration
// alone gives, so that a later build finds them read. It is for the time in which the engine plans.
func Warm(ctx context.Context, in Input) {
	// The build itself reports what is wrong.
	if f, err := newFacts(ctx, in, &storedState{}); err == nil {
		// One core is left to the engine, which the user is waiting for.
		f.readCharts(max(1, runtime.GOMAXPROCS(0)-1))
	}
}
