package splitter

// CheckName is the name of a safety check, as --allow and .tfsplit.yaml take it.
type CheckName string

// The safety checks of a stage plan.
const (
	// CheckAmbientProvider refuses a stage that would act on whichever cluster the environment names.
	CheckAmbientProvider CheckName = "ambient-provider"
	// CheckLostTrigger refuses a stage after which a replace_triggered_by would never fire.
	CheckLostTrigger CheckName = "lost-trigger"
	// CheckOutputCrash refuses a stage on which Terraform is known to crash.
	CheckOutputCrash CheckName = "output-crash"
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
		CheckLostTrigger,
		CheckOutputCrash,
		CheckTerragrunt,
		CheckUnreviewed,
		CheckUnexplainedError,
	}
}
