//go:build unix

package helm

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestLinksAndSpecialFiles(t *testing.T) {
	dir := tree{"app/Chart.yaml": chartYAML("app"), "api/a.yaml": crdYAML("Widget")}.write(t)
	const chart = `"chart": "app"`
	noError(t, os.Symlink("../api", filepath.Join(dir, "app/crds")))
	wantSummary(t, newCharts(dir), chart, "crds:Widget")

	noError(t, os.Symlink("../app", filepath.Join(dir, "api/loop")))
	wantSummary(t, newCharts(dir), chart, string(errLoad))

	noError(t, syscall.Mkfifo(filepath.Join(dir, "api/fifo"), 0o600))
	wantSummary(t, newCharts(dir), chart, string(errLoad))
	wantSummary(t, newCharts(dir), `"chart": "api/fifo"`, string(errNoChartAtPath))
}
