package barrier

import (
	"context"
	"runtime"
)

const ballastBytes = 32 << 20

// Warm reads the charts of the releases whose arguments the configuration
// alone gives, so that a later build finds them read. It is for the time in which the engine plans.
func Warm(ctx context.Context, in Input) {
	// Each collection takes the engine's core too. This is never touched, and puts them off.
	defer runtime.KeepAlive(make([]byte, ballastBytes))
	// The build itself reports what is wrong.
	if f, err := newFacts(ctx, in, &storedState{}); err == nil {
		// One core is left to the engine, which the user is waiting for.
		f.readCharts(max(1, runtime.GOMAXPROCS(0)-1))
	}
}
