package splitter

// CheckName is the name of a safety check, as --allow and .tfsplit.yaml take it.
type CheckName string

// The safety checks of a stage plan.
const (
	// CheckAmbientProvider refuses a stage that would act on whichever cluster the environment names.
	CheckAmbientProvider CheckName = "ambient-provider"
	// CheckInUse refuses a delete or replacement under a dependent that one apply might delete first.
	CheckInUse CheckName = "in-use"
	// CheckCreateBeforeDestroy refuses a stage that would delete an old object sooner than
	// create_before_destroy allows.
	CheckCreateBeforeDestroy CheckName = "create-before-destroy"
	// CheckSharedValue refuses stages that separate the users of a value that differs in each run.
	CheckSharedValue CheckName = "shared-value"
	// CheckLostTrigger refuses a stage after which a replace_triggered_by would never fire.
	CheckLostTrigger CheckName = "lost-trigger"
	// CheckUnconfirmed refuses a stage that destroys while Terraform may still refuse a later one, and
	// any change while that is likely.
	CheckUnconfirmed CheckName = "unconfirmed"
	// CheckDroppedVersion refuses an upgrade that stops serving an API version that the state holds.
	CheckDroppedVersion CheckName = "dropped-version"
	// CheckOutputCrash refuses a stage on which Terraform is known to crash.
	CheckOutputCrash CheckName = "output-crash"
	// CheckLocalState refuses to write a pipeline whose jobs would need each other's local files.
	CheckLocalState CheckName = "local-state"
	// CheckTerragrunt refuses to generate a file that would differ from Terragrunt's own apply or destroy.
	CheckTerragrunt CheckName = "terragrunt"
)

// The safety checks of a run.
const (
	// CheckUnreviewed refuses a change that the review did not list.
	CheckUnreviewed CheckName = "unreviewed"
	// CheckUnexplainedError refuses to apply anything while the plan has an error that no rule explains.
	CheckUnexplainedError CheckName = "unexplained-error"
)

// CheckNames returns the name of every safety check.
func CheckNames() []CheckName {
	return []CheckName{
		CheckAmbientProvider,
		CheckInUse,
		CheckCreateBeforeDestroy,
		CheckSharedValue,
		CheckLostTrigger,
		CheckUnconfirmed,
		CheckDroppedVersion,
		CheckOutputCrash,
		CheckLocalState,
		CheckTerragrunt,
		CheckUnreviewed,
		CheckUnexplainedError,
	}
}
