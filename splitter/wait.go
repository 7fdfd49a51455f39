package splitter

import "time"

// DefaultWait is how long a run keeps trying, where nothing else is asked for.
const DefaultWait = 5 * time.Minute

// The pauses between tries double from the first to the longest.
const (
	FirstPause   = time.Second
	LongestPause = 15 * time.Second
)

// AfterFailedRelease says what a rerun needs once the apply of a Helm release has failed.
const AfterFailedRelease = `A Helm release that fails to install stays on the cluster, and may not be in the state. A rerun then fails, as its name is in use.
Find it with "helm list --all-namespaces --failed --pending". Remove it with "helm uninstall", or import it as NAMESPACE/NAME.
If it timed out on something that a later stage makes, name both under together in .tfsplit.yaml, or it will time out again.`
