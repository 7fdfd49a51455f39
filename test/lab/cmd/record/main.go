// Command record writes fixtures/recorded again from real plans: all of it, or
// the scenarios that its arguments name.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"tfsplit/test/lab"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "record:", err)
		os.Exit(1)
	}
}

func run(names []string) error {
	for _, name := range names {
		if _, err := lab.LoadScenario(name); err != nil {
			return err
		}
	}

	recordings, err := lab.Recordings()
	if err != nil {
		return err
	}

	recordings = slices.DeleteFunc(recordings, func(r lab.Recording) bool {
		return len(names) > 0 && !slices.Contains(names, r.Scenario.Name)
	})
	for _, r := range recordings {
		if err := r.Pairing.Install(); err != nil {
			return err
		}
	}

	var group errgroup.Group
	group.SetLimit(runtime.NumCPU())
	errs := make([]error, len(recordings))
	for i, r := range recordings {
		group.Go(func() error {
			name := r.Pairing.Name + "/" + r.Scenario.Name
			if err := record(r); err != nil {
				errs[i] = fmt.Errorf("%s: %w", name, err)
			} else {
				fmt.Println("recorded", name)
			}
			return nil
		})
	}

	return errors.Join(group.Wait(), errors.Join(errs...))
}

func record(r lab.Recording) error {
	root, err := os.MkdirTemp("", "tfsplit-record")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)

	env, err := lab.NewEnv(root, r.Pairing.Versions)
	if err != nil {
		return err
	}

	return errors.Join(r.Record(env), env.Close())
}
