package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"tfsplit/internal/command"
	"tfsplit/internal/kubernetes/helm"
	"tfsplit/internal/terraform/cli"
)

// internalCommand is the hidden subcommand by which tfsplit starts itself. Its first argument names the role.
const internalCommand = "__internal"

// renderChartRole renders one Helm release, in a process that its parent can stop.
const renderChartRole = "render-chart"

// runProcess runs whatever this process was started for. Besides being tfsplit, it can be a helper of another tfsplit,
// or stand where Terraform does.
func runProcess(program string, args []string) exitCode {
	if cli.IsLauncher() {
		return report(cli.Launch(args))
	}
	if len(args) >= 2 && args[0] == internalCommand {
		return report(runInternal(args[1]))
	}

	if err := setUpLogging(os.Getenv("TFSPLIT_LOG")); err != nil {
		return report(err)
	}

	role, err := command.EngineRoleOf(program)
	if err != nil {
		return report(err)
	}
	if role != nil {
		return runAsEngine(role, args)
	}

	return run(args, os.Stdin, os.Stdout, os.Stderr)
}

func runInternal(role string) error {
	switch role {
	case "print-environment":
		return json.NewEncoder(os.Stdout).Encode(os.Environ())
	case renderChartRole:
		return helm.ServeRender(os.Stdin, os.Stdout)
	default:
		return fmt.Errorf("%s has no role %q", internalCommand, role)
	}
}

func runAsEngine(role *command.EngineRole, args []string) (code exitCode) {
	defer func() {
		if cause := recover(); cause != nil {
			reportPanic(os.Stderr, cause)
			code = exitFailed
		}
		role.RecordExitCode(int(code))
	}()

	// A command with no flags has the process's own streams.
	return report(newApp(&cobra.Command{}).AsEngine(context.Background(), role, args))
}

// report prints an error, if there is one, and returns its exit code.
func report(err error) exitCode {
	if err != nil {
		fmt.Fprintf(os.Stderr, "tfsplit: %v\n", err)
	}

	return exitCodeFor(err)
}

// setUpLogging sends log/slog to standard error from a level on, such as "debug". With no level, nothing is logged.
func setUpLogging(levelName string) error {
	if levelName == "" {
		slog.SetDefault(slog.New(slog.DiscardHandler))
		return nil
	}

	var level slog.Level
	if err := level.UnmarshalText([]byte(levelName)); err != nil {
		return fmt.Errorf("TFSPLIT_LOG must be debug, info, warn or error, not %q", levelName)
	}

	slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: level})))

	return nil
}
