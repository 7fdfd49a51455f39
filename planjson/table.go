package planjson

// These are the parts of Terraform's diagnostics that other code refers to.
const (
	targetingSummary     = "Resource targeting is in effect"
	movedExcludedSummary = "Moved resource instances excluded by targeting"
	// beforeImportedAddress comes before the quoted address in the detail of a failed import.
	beforeImportedAddress = "import an existing object to "
)

// These are the names of the rows that other code refers to.
const (
	interruptedRow    = "An interrupted run"
	droppedVersionRow = "An API version in the state that the cluster has dropped"
)

// unreachablePhrases are how Go's net package, and so any provider, says that a server could
// not be reached.
var unreachablePhrases = []string{
	"connection refused", "no such host", "i/o timeout", "no route to host", "network is unreachable",
}

// planTimeArgumentSummaries are the errors about an argument that must be known at plan time.
var planTimeArgumentSummaries = []string{
	"Invalid for_each argument", "Invalid for_each set argument", "Invalid count argument", "Invalid enabled argument",
	"Invalid provider instance key", "Invalid import id argument", "Invalid import identity argument",
}

// table holds every diagnostic that tfsplit knows. The first row that matches
// decides. fixtures/diagnostics/README.md says how to add an error message.
var table = []row{
	// A condition's message is the user's own, and may contain the phrase of any other row.
	{
		name:  "A condition that fails",
		cause: FailedCondition,
		summaries: []string{
			"Resource precondition failed",
			"Module output value precondition failed",
			"Invalid value for variable",
		},
		remedy: "Correct what the condition checks, or the condition. One apply would stop here too.",
	},
	{
		name:       "A resource's postcondition that fails",
		cause:      FailedCondition,
		summaries:  []string{"Resource postcondition failed"},
		notOnReads: true,
		remedy:     "Correct the resource's arguments, or the condition. One apply would stop here too.",
	},

	// Errors about the state come next, because they also contain the phrases for a missing kind.
	{
		name:    droppedVersionRow,
		cause:   Mistake,
		phrases: []string{"failed to determine resource GVK: cannot select exact GV"},
		remedy: `Remove the kubernetes_manifest from the state with "terraform state rm", and import it with ` +
			"an apiVersion that the cluster serves.",
	},
	{
		name:  "An API version in a release that the cluster has dropped",
		cause: Mistake,
		phrases: []string{
			"current release manifest contains removed kubernetes api(s)",
			"unable to build kubernetes objects from current release manifest",
		},
		remedy: "The stored release uses an API version that the cluster no longer serves. " +
			"If that is a CRD's, serve it again until the chart is upgraded. For a built-in kind, the stored " +
			`release must be rewritten: see "Deprecated Kubernetes APIs" in Helm's documentation.`,
	},

	// An earlier stage can fix these.
	{
		name:    "A kind that the cluster lacks",
		cause:   MissingKind,
		phrases: []string{"no matches for kind", "isn't valid for cluster"},
		remedy: "Install the CRD in an earlier stage, or correct the apiVersion and kind. " +
			"If something in this configuration installs it, name that under supplies in .tfsplit.yaml.",
	},
	{
		name:    "A version that the CRD lacks",
		cause:   MissingKind,
		phrases: []string{"cannot select exact GV from REST mapper"},
		remedy: "The cluster has this kind, but not in this version. " +
			"Upgrade the CRD in an earlier stage, or correct the apiVersion.",
	},
	{
		name:  "A field that the CRD's schema lacks",
		cause: SchemaMismatch,
		summaries: []string{
			"Manifest configuration incompatible with resource schema",
			"Attribute not found in schema",
		},
		remedy: "Upgrade the CRD in an earlier stage, or correct the manifest's fields.",
	},
	{
		name:      "A CRD's schema that changed during the apply",
		cause:     SchemaMismatch,
		summaries: []string{"Provider produced inconsistent final plan"},
		phrases:   []string{".object: wrong final value type"},
		remedy:    "The manifest was planned against the old schema. Run again, now that the CRD is upgraded.",
	},
	{
		name:      "An import of what is not there",
		cause:     FailedImport,
		summaries: []string{"Cannot import non-existent remote object"},
		remedy: "If this configuration makes the object, apply that in an earlier stage, with an order in " +
			".tfsplit.yaml. Otherwise correct the id, or remove the import block.",
	},
	{
		name:      "An import into an instance that was not planned",
		cause:     MissingImportTarget,
		summaries: []string{"Configuration for import target does not exist"},
		remedy: "Correct the address in the import block, or add a resource block for it. " +
			"If both are right, plan without the import block to see the error that kept the resource out.",
	},
	{
		name:    "A namespace that the cluster lacks",
		cause:   MissingNamespace,
		phrases: []string{`namespaces "`},
		ending:  `" not found`,
		remedy: "Create the namespace in an earlier stage, or correct its name. " +
			"If something in this configuration creates it, name that under supplies in .tfsplit.yaml.",
	},
	{
		name:    "A manifest that is not known yet",
		cause:   UnknownValue,
		phrases: []string{"unmarshaling unknown values is not supported"},
		remedy: "Apply what the manifest is made from in an earlier stage, or write its apiVersion and kind " +
			"out in the configuration.",
	},
	{
		name:      "Keys, a count or an import id that are not known yet",
		cause:     UnknownValue,
		summaries: planTimeArgumentSummaries,
		phrases:   []string{"cannot be determined until apply", "be known until the apply phase"},
		remedy: "Apply what the value comes from in an earlier stage, or make it from values that the " +
			"configuration sets.",
	},
	{
		name:  "A provider with no cluster",
		cause: ProviderUnconfigured,
		phrases: []string{
			"cannot load Kubernetes client config", "default cluster has no server defined", "no client config",
			"failed to create kubernetes rest client", "Kubernetes cluster unreachable",
			"invalid provider configuration: ", "no configuration has been provided", `"http://localhost/`,
		},
		remedy: "If this configuration creates the cluster, apply that in an earlier stage. " +
			"Otherwise check the provider's host, config_path and config_context, and that the cluster is " +
			"up.",
	},
	{
		name:      "A kubeconfig that is not there",
		cause:     ProviderUnconfigured,
		summaries: []string{"Invalid attribute in provider configuration"},
		phrases:   []string{"refers to an invalid path"},
		remedy: "If this configuration writes the file, apply that in an earlier stage. " +
			"Otherwise correct config_path.",
	},
	{
		name:      "A file that a function reads",
		cause:     MissingFile,
		summaries: []string{"Invalid function argument", "Error in function call"},
		phrases: []string{
			"no file exists at",
			"no such file or directory",
			"cannot find the file specified",
			"cannot find the path specified",
		},
		remedy: "If a resource writes the file, take the content or the path from an attribute of that resource. " +
			"Terraform reads a fixed path in every plan, even a targeted one. Otherwise correct the path.",
	},
	{
		name:      "A file that a data source reads",
		cause:     MissingFile,
		summaries: []string{"Read local file data source error"},
		phrases: []string{
			"no such file or directory",
			"cannot find the file specified",
			"cannot find the path specified",
		},
		remedy: "If a resource writes the file, add that resource to the data source's depends_on. " +
			"Otherwise correct the path.",
	},

	// Stages cannot fix these.
	{
		name:      "A destroy that prevent_destroy forbids",
		cause:     Protected,
		summaries: []string{"Instance cannot be destroyed"},
		remedy: "Undo the change that deletes or replaces it. " +
			"If it is meant to go, remove its prevent_destroy first.",
	},
	{
		name:      "A sensitive for_each",
		cause:     Mistake,
		summaries: planTimeArgumentSummaries,
		phrases:   []string{"derived from sensitive values"},
		remedy: "Keys show in addresses, so they cannot be secret. " +
			"Take them from a value that is not sensitive, or wrap only the keys in nonsensitive().",
	},
	{
		name:      "A for_each or count that is null or of the wrong type",
		cause:     Mistake,
		summaries: planTimeArgumentSummaries,
		phrases:   []string{"argument value is unsuitable", "argument value is null"},
		remedy: "Correct the value: for_each takes a map or a set of strings (use toset() on a list), and " +
			"count a whole number from 0. Neither may be null.",
	},
	{
		name:      "A namespaced object with no namespace",
		cause:     Mistake,
		summaries: []string{"Namespace required"},
		remedy: "Set metadata.namespace in the manifest. " +
			"Unlike kubectl, the provider does not fall back to a default.",
	},
	{
		name:      "A cluster-wide object with a namespace",
		cause:     Mistake,
		summaries: []string{"Cluster level resource cannot take namespace"},
		remedy:    "Remove metadata.namespace from the manifest.",
	},
	{
		name:      "A status in a manifest",
		cause:     Mistake,
		summaries: []string{"Forbidden attribute key in"},
		remedy: "Remove the status key from the manifest, for example with { for k, v in yamldecode(...) : k " +
			`=> v if k != "status" }.`,
	},
	{
		name:      "Credentials that the cluster refuses",
		cause:     Mistake,
		summaries: []string{"Invalid credentials", "Unauthorized"},
		remedy:    "Log in again, or correct the provider's token, certificate or exec block.",
	},
	{
		name:      "A cycle",
		cause:     Mistake,
		summaries: []string{"Cycle:"},
		remedy: "Remove one of the references or depends_on entries between the blocks named. " +
			"A provider cannot be configured from a resource that uses it.",
	},
	{
		name:      "A provider block that was removed too early",
		cause:     Mistake,
		summaries: []string{"Provider configuration not present"},
		remedy:    "Put the provider block back, apply to destroy its objects, and then remove it.",
	},
	{
		name:      "A move that a targeted plan leaves out",
		cause:     Mistake,
		summaries: []string{movedExcludedSummary},
		remedy: "The stages are older than this move. " +
			`Compute them again, or make the move first with "terraform state mv".`,
	},

	// These occur during an apply.
	{
		name:    "A webhook that is not up",
		cause:   WebhookDown,
		phrases: []string{"failed calling webhook"},
		remedy: "Wait until the webhook's pods are ready, and run again. " +
			"If they never are, look at the pods behind the service that the message names.",
	},
	{
		name:      "An error with no text, beside a webhook's",
		cause:     Companion,
		summaries: []string{"Kubernetes API Error: InternalError"},
		remedy:    "See the other errors on the same resource.",
	},
	{
		name:    "A release name that is in use",
		cause:   Mistake,
		phrases: []string{"cannot re-use a name that is still in use"},
		remedy: "The cluster has a release of this name that is not in the state, often from an install that " +
			`failed. Import it as NAMESPACE/NAME, or remove it with "helm uninstall NAME --namespace NAMESPACE". ` +
			"Waiting does not help.",
	},
	{
		name:      "A kubectl_manifest whose name changed",
		cause:     Mistake,
		summaries: []string{"Provider produced inconsistent final plan"},
		phrases:   []string{"kubectl_manifest."},
		remedy: "The manifest was not known at plan time, and now names another object. " +
			"Set force_new = true on it, or run tfsplit apply once with --replace ADDRESS.",
	},

	// These keep a plan from starting or ending.
	{
		name:      "A variable with no value",
		cause:     MissingVariable,
		summaries: []string{"No value for required variable"},
		remedy:    "Give it with --var NAME=VALUE, --var-file FILE or the environment variable TF_VAR_NAME.",
	},
	{
		name:      "A variable that is not declared",
		cause:     UndeclaredVariable,
		summaries: []string{"Value for undeclared variable"},
		remedy:    "Correct the variable's name, or declare it in the root module.",
	},
	{
		name:      "A workspace name that is not valid",
		cause:     InvalidWorkspace,
		summaries: []string{"Invalid workspace name"},
		remedy:    "Choose a name that needs no escaping in a URL's path: letters, digits, - and _.",
	},
	// The local backend reports this as a failure to lock.
	{
		name:    "A state that cannot be parsed",
		cause:   DamagedState,
		phrases: []string{"Unsupported state file format"},
		remedy: "The state is damaged. This is not a locking problem. " +
			"Restore it from a backup, such as terraform.tfstate.backup or an earlier version in the " +
			"backend.",
	},
	{
		name:      "A state lock that is held",
		cause:     Locked,
		summaries: []string{"Error acquiring the state lock", "Error locking state"},
		remedy: "Wait for the other run, or set --lock-timeout. " +
			`If you are sure that it has died, release its lock with "terraform force-unlock ID".`,
	},
	{
		name:  "A backend that has changed",
		cause: NeedsInit,
		phrases: []string{
			"Backend configuration block has changed",
			"Backend type changed",
			"Backend configuration changed",
		},
		remedy: `Run "terraform init -migrate-state" to take the state along, or "terraform init -reconfigure" ` +
			"to leave it where it is.",
	},
	{
		name:  "A backend that is not initialized",
		cause: NeedsInit,
		summaries: []string{
			"Backend initialization required",
			"HCP Terraform or Terraform Enterprise initialization required",
			"Terraform Cloud initialization required",
			"Cloud backend initialization required",
		},
		remedy: `Run "terraform init", with -backend-config if the backend needs it.`,
	},
	{
		name:  "A module that is not installed",
		cause: NeedsInit,
		summaries: []string{
			"Module not installed",
			"Module source has changed",
			"Module version requirements have changed",
		},
		remedy: `Run "terraform init".`,
	},
	{
		name:      "A provider that is not installed",
		cause:     NeedsInit,
		summaries: []string{"Required plugins are not installed", "Missing required provider"},
		remedy:    `Run "terraform init".`,
	},
	{
		name:      "A lock file that is out of date",
		cause:     NeedsInit,
		summaries: []string{"Inconsistent dependency lock file"},
		remedy:    `Run "terraform init", with -upgrade if a version constraint has changed.`,
	},
	{
		name:  "A backend that plans remotely",
		cause: RemoteExecution,
		summaries: []string{
			"Saving a generated plan is currently not supported",
			"Run variables are currently not supported",
			"Saved plans not allowed for workspaces with a VCS connection",
			"Apply not allowed for workspaces with a VCS connection",
			"Custom parallelism values are currently not supported",
		},
		remedy: "Stages need plans that are made and saved locally. " +
			`Set the workspace's execution mode to Local, or split the log of a remote plan with "tfsplit ` +
			`plan --from-log FILE".`,
	},
	{
		name:      interruptedRow,
		cause:     Unrecognized,
		summaries: []string{"execution halted"},
		remedy:    "Run it again, and let it finish.",
	},
}
