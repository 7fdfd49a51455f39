package helm

import "time"

// The limits lie well above real use. A chart that passes one is not readable.
const (
	// MaxChartBytes bounds a chart unpacked, with all its subcharts.
	MaxChartBytes = 100 << 20
	// MaxChartFiles bounds its files and folders.
	MaxChartFiles = 20_000
	// MaxSubcharts bounds its subcharts, counting each alias.
	MaxSubcharts = 1000
	// MaxActions bounds the actions in one template.
	MaxActions = 100_000
	// MaxNesting bounds archives within archives, blocks within blocks,
	// templates that call templates, and the depth of a value.
	MaxNesting = 200
	// MaxValueBytes bounds any one value that a template computes, and the
	// text that a release renders to.
	MaxValueBytes = 32 << 20
	// MaxRenderBytes bounds the sum of all that the templates of a release
	// compute and write, and so the memory that they can take.
	MaxRenderBytes = 128 << 20
	// MaxDocuments bounds the YAML documents that a release renders to.
	MaxDocuments = 20_000
	// MaxRenderSteps bounds what a release reports to the meter: templates, loop passes, long branches, and values made or written.
	MaxRenderSteps = 1_000_000
	// MaxRenderTime stops what is slow in few steps, such as making keys.
	MaxRenderTime = 15 * time.Second
)

// A refusal says why a chart cannot be read. Only these fixed sentences leave
// the package, since Helm's own errors can quote values.
type refusal string

func (r refusal) Error() string { return string(r) }

const (
	errChartUnknown refusal = "the chart's name is not known yet"
	errNoFolder     refusal = "there is no chart at that path"
	errNotCached    refusal = "the chart is not in Helm's repository cache"
	errFetch        refusal = "the chart could not be downloaded: check its repository, name, version and login"
	errChartFiles   refusal = "a file of the chart cannot be read, or is not a regular file"
	errLinkLoop     refusal = "the chart's symbolic links make a loop"
	errChartSize    refusal = "the chart passes the limits on unpacked size"
	errNotChart     refusal = "Helm cannot load the chart"
	errDependencies refusal = "a dependency of the chart is missing from its charts folder"
	errValues       refusal = "the release's values cannot be parsed"
	errRender       refusal = "the chart's templates fail with these values and no cluster"
	errRendered     refusal = "the chart gives a manifest that is not valid YAML, or is too large"
	errRenderLimit  refusal = "the chart's templates pass the limits on time and memory"
	errInterrupted  refusal = "reading the chart was interrupted"
)
