// Command demo shows tfsplit's main job against a cluster of its own. With
// -recorded it splits a recorded plan, and needs no tools.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"tfsplit/test/lab"
)

func main() {
	recorded := flag.Bool("recorded", false, "split a recorded plan")
	flag.Parse()
	if err := run(*recorded); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(recorded bool) error {
	// Catching the signal lets the demo stop its servers and remove its directory.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	scenario, err := lab.LoadScenario("helm-crd")
	if err != nil {
		return err
	}

	root, err := os.MkdirTemp("", "tfsplit-demo")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)

	if recorded {
		return replay(ctx, root, scenario)
	}

	return live(ctx, root, scenario)
}

// step is a command to show, with the exit code that the demo's story needs.
type step struct {
	says    string
	command string
	exit    int
}

func live(ctx context.Context, root string, scenario *lab.Scenario) error {
	env, err := lab.NewEnv(root, lab.Versions{})
	if err != nil {
		return err
	}
	defer env.Close()

	fmt.Println("Starting etcd and kube-apiserver on loopback, for fixtures/scenarios/" + scenario.Name)
	if _, err := env.Prepare(scenario); err != nil {
		return err
	}
	if err := env.LinkTfsplit(); err != nil {
		return err
	}

	err = show(ctx, env,
		step{"A custom resource needs the CRD of a release in the same module, so the plan fails.",
			"terraform plan", 1},
		step{"tfsplit plans once, changes nothing, and writes the stages as a script.", "tfsplit plan -o apply.sh", 0},
		step{"The script plans and applies each stage.", "sh apply.sh --auto-approve", 0},
		step{"A plain plan now works, and is empty.", "terraform plan -detailed-exitcode", 0},
	)

	fmt.Println("\nStopping etcd and kube-apiserver.")

	return err
}

func replay(ctx context.Context, root string, scenario *lab.Scenario) error {
	recording := lab.Recording{Pairing: lab.PinnedTerraform, Scenario: scenario}
	env, err := recording.Replay(root)
	if err != nil {
		return err
	}

	for _, name := range []string{lab.StreamFile, lab.PlanFile} {
		content, err := os.ReadFile(recording.Path(name))
		if err := errors.Join(err, env.Write(name, string(content))); err != nil {
			return err
		}
	}

	fmt.Println("Without Terraform and a cluster, this demo splits a recorded plan of fixtures/scenarios/" +
		scenario.Name)

	return show(ctx, env, step{
		"The plan failed: a custom resource needs the CRD of a release in the same module.",
		"tfsplit plan --from-log " + lab.StreamFile + " --from-plan " + lab.PlanFile, 0,
	})
}

func show(ctx context.Context, env *lab.Env, steps ...step) error {
	for _, name := range []string{"TERM", "NO_COLOR"} {
		if value, ok := os.LookupEnv(name); ok {
			env.Setenv(name, value)
		}
	}

	info, err := os.Stdout.Stat()
	isTerminal := err == nil && info.Mode()&os.ModeCharDevice != 0
	if !isTerminal || os.Getenv("NO_COLOR") != "" {
		for _, verb := range []string{"plan", "apply", "show"} {
			env.Setenv("TF_CLI_ARGS_"+verb, "-no-color")
		}
	}

	for _, s := range steps {
		fmt.Printf("\n# %s\n$ %s\n", s.says, s.command)
		words := strings.Fields(s.command)
		cmd := env.CommandContext(ctx, words[0], words[1:]...)
		cmd.Stdout = os.Stdout
		cmd.Stderr = os.Stderr

		err := cmd.Run()
		if ctx.Err() != nil {
			return errors.New("interrupted")
		}
		if exit := cmd.ProcessState.ExitCode(); exit != s.exit {
			return errors.Join(fmt.Errorf("`%s` exited %d, not %d", s.command, exit, s.exit), err)
		}
	}

	return nil
}
