//go:build e2e && unix

package bench

import (
	"fmt"
	"testing"

	"tfsplit/splitter"
	"tfsplit/test/lab/labtest"
)

// BenchmarkExisting measures what the preview plan adds, where a failed plan hides a tenth of the state.
func BenchmarkExisting(b *testing.B) {
	for _, instances := range []int{2_000, 10_000} {
		b.Run(fmt.Sprint(instances), func(b *testing.B) {
			env := newEnvWithTfsplit(b)
			labtest.Check(b, Existing(instances).Write(env.Dir))
			labtest.Check(b, env.Init())
			// A state that Terraform took for another would make any figure void.
			labtest.Check(b, env.Converged("-var=revision=1"))
			sideBySide(b, env, rounds(4), 2)

			confirmed := 0
			for _, change := range readStages(b, env).Stages[1].Changes {
				if change.Confirmed && change.Action == splitter.Replace {
					confirmed++
				}
			}

			if want := HiddenReplacements(instances); confirmed != want {
				b.Fatalf("%d replacements are confirmed, want %d", confirmed, want)
			}
		})
	}
}
