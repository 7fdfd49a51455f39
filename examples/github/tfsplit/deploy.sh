#!/usr/bin/env bash
# The steps of tfsplit-deploy.yml and tfsplit-stage.yml. The argument names one of the functions at the end.
#
# GitHub cancels a step by interrupting its first process alone. So a step starts this script with exec, the script
# starts tfsplit with exec, and whatever comes after tfsplit is a step of its own.
set -euo pipefail

# Each job starts on a fresh machine, and receives this directory from the job before it. It holds the stage plan,
# the records of which steps are due, and the fingerprint of the plan that was shown. None of them holds a value.
handover=$RUNNER_TEMP/tfsplit
stages=$handover/stages.json

fail() {
	echo "::error::$1"
	exit "${2:-1}"
}

# GitHub drops a job output that contains any secret, and a secret may be as short as "2". So outputs use no ASCII.
send_handover() {
	tar -czf - -C "$handover" . | base64 -w0 |
		jq -Rr '"handover=" + (explode | map(. + 256) | implode)' >>"$GITHUB_OUTPUT"
}

# Only this output makes GitHub skip later jobs. If any output is lost, the next job runs and fails.
send_finished() {
	echo 'finished=✓' >>"$GITHUB_OUTPUT"
}

receive_handover() {
	if [[ -z $HANDOVER ]]; then
		fail 'The output of the previous job did not arrive. See the warnings of that job.'
	fi

	mkdir -p "$handover"
	jq -nr 'env.HANDOVER | explode | map(. - 256) | implode' | base64 -d | tar -xzf - -C "$handover"
	unset HANDOVER
}

# Prints the directory in which tfsplit records which steps are due.
records_directory() {
	local data=${TF_DATA_DIR:-.terraform}

	if [[ $(jq .run.terragrunt "$stages") == true ]]; then
		data=.terragrunt-cache
	fi
	if [[ $data != /* ]]; then
		data=$(jq -r .run.dir "$stages")/$data
	fi

	echo "$data/tfsplit-due"
}

# Prints the pauses that this stage has reached, as JSON. Approving the apply job says that they are done.
pauses() {
	jq --argjson stage "$STAGE" '(.stages | length) as $last
		| .steps[]? | select(.kind == "pause" and (.after_stage < $stage or $stage == $last))' "$stages"
}

is_last_stage() {
	[[ $(jq '.stages | length' "$stages") == "$STAGE" ]]
}

any_step_is_due() {
	[[ $(jq 'any(.steps[]?; .due)' "$stages") == true || -n $(find "$handover/records" -type f ! -name '*.done') ]]
}

# The safety check local-state: a later job has neither the state nor the files that an earlier job wrote.
refuse_local_state() {
	local problem

	problem=$(jq -r 'select(.run.pipeline.allow_local_state | not) | first(
		(select(.run.backend == "local")
			| "The state is local, so each job would start without it. Configure a backend."),
		(.stages[].reasons[] | select(.needs_file)
			| "\(.consumer) reads a file that \(.supplier) writes in an earlier job. Pass the value instead.")
	)' "$stages")

	if [[ -n $problem ]]; then
		fail "$problem Nothing was applied. If all jobs share one disk, allow local-state in .tfsplit.yaml." 4
	fi
}

split() {
	mkdir -p "$handover/records"

	exec tfsplit plan ${SETTINGS:+--environment "$SETTINGS"} -o "$stages" -o "$RUNNER_TEMP/review.md" -- "$DIRECTORY"
}

after_split() {
	local count size

	cat "$RUNNER_TEMP/review.md" >>"$GITHUB_STEP_SUMMARY"
	refuse_local_state

	count=$(jq '.stages | length' "$stages")
	if ((count > STAGE_JOBS)); then
		fail "$count stages are needed, and tfsplit-deploy.yml has jobs for $STAGE_JOBS. Nothing was applied. Add jobs there."
	fi

	# The handover reaches a job as one environment variable. Linux limits that to 128 KiB, and a byte takes 2.7.
	size=$(gzip <"$stages" | wc -c)
	if ((size > 45000)); then
		fail 'The stage plan is too large to pass from job to job. Nothing was applied. Use "tfsplit apply" in one job.'
	fi

	send_handover
}

plan() {
	receive_handover

	pauses | jq -r --argjson stage "$STAGE" 'select(.due and .after_stage >= $stage - 1)
		| "Approve stage \($stage) only once this is done:\n",
			("\(.name): \(.text)" | split("\n")[] | "    " + .), ""' | tee -a "$GITHUB_STEP_SUMMARY"

	exec tfsplit apply --stages "$stages" --through "$STAGE" --dry-run >"$RUNNER_TEMP/plan.txt"
}

after_plan() {
	# There is no fingerprint if the stage cannot be planned before a step has run.
	sed -n 's/^Fingerprint of this plan: //p' "$RUNNER_TEMP/plan.txt" >"$handover/fingerprint"
	send_handover

	if is_last_stage && grep -qxF 'Nothing to do.' "$RUNNER_TEMP/plan.txt" && ! any_step_is_due; then
		send_finished
	fi
}

apply() {
	local records flags

	receive_handover

	records=$(records_directory)
	mkdir -p -- "$records"
	cp -R -- "$handover/records/." "$records"

	mapfile -t flags < <(pauses | jq -r '"--done=" + .name')
	if [[ -s $handover/fingerprint ]]; then
		flags+=(--expect-plan "$(<"$handover/fingerprint")")
	fi

	exec tfsplit apply --stages "$stages" --from "$STAGE" --through "$STAGE" --auto-approve "${flags[@]}"
}

after_apply() {
	local records

	records=$(records_directory)
	mkdir -p -- "$records"
	rm -r "$handover/records"
	cp -R -- "$records" "$handover/records"
	send_handover

	if is_last_stage; then
		send_finished
	fi
}

case $1 in
split) split ;;
after-split) after_split ;;
plan) plan ;;
after-plan) after_plan ;;
apply) apply ;;
after-apply) after_apply ;;
*) fail "deploy.sh has no step $1." ;;
esac
