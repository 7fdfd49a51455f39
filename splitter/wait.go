package splitter

import "time"

// DefaultWait is how long a run keeps retrying after one failure, unless --wait-timeout says otherwise.
const DefaultWait = 5 * time.Minute

// The pause between two tries starts at FirstPause, and doubles up to LongestPause.
const (
	FirstPause   = time.Second
	LongestPause = 15 * time.Second
)

// AfterFailedRelease tells the user what to do after the apply of a Helm release has failed.
const AfterFailedRelease = "If an upgrade of a Helm release failed, keep the release: fix the cause, and run again.\n" +
	"If a first install failed, the release stays on the cluster, and may not be in the state. " +
	"Another run then fails, because the release's name is in use.\n" +
	`Find it with "helm list --all-namespaces --failed --pending". ` +
	`Remove it with "helm uninstall NAME --namespace NAMESPACE", or import it as NAMESPACE/NAME.` + "\n" +
	"If it timed out on something that a later stage creates, list both under together in .tfsplit.yaml, " +
	"or it will time out again."
