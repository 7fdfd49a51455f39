package splitter

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"

	"tfsplit/internal/terraform/addrs"
)

var (
	// StepEffects make a step due when one of them befalls something in its "after".
	StepEffects = []Effect{EffectCreate, EffectUpdate, EffectReplace, EffectTainted, EffectDelete}
	// HandedOnLine is a line that a step may write to $TFSPLIT_ENV.
	HandedOnLine = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*=`)
	// ReservedNames decide how the stages run, so no step may hand one on.
	ReservedNames = regexp.MustCompile(`^(_.*|IFS|TERRAFORM|TFSPLIT_.*|TF_CLI_ARGS.*|TF_WORKSPACE|TF_DATA_DIR)$`)
)

// DueFolder lies in the engine's data folder. It holds an empty file, WORKSPACE-ID,
// for each step whose "after" has changed and that has not succeeded since.
const DueFolder = "tfsplit-due"

// TerragruntCache stands in for the data folder in a unit.
const TerragruntCache = ".terragrunt-cache"

// StepID names a step of an environment in a file's name.
func StepID(environment, name string) string {
	sum := sha256.Sum256([]byte(environment + "\n" + name))
	return hex.EncodeToString(sum[:4])
}

// AnyMatches reports whether one of a step's addresses stands for an instance.
func AnyMatches(addresses []string, instance addrs.Instance) bool {
	return slices.ContainsFunc(addresses, func(text string) bool {
		target, err := addrs.ParseTarget(text)
		return err == nil && target.Matches(instance)
	})
}

// CreatesAny reports whether the stages are still to create something that the
// addresses stand for. That holds of an instance whose creation has failed, too.
func CreatesAny(stages []Stage, addresses []string) bool {
	for _, stage := range stages {
		for _, c := range stage.Changes {
			if c.Action != Create && c.Because != Tainted {
				continue
			}
			if instance, err := addrs.ParseInstance(c.Address); err == nil && AnyMatches(addresses, instance) {
				return true
			}
		}
	}
	return false
}
