// Package shell quotes text for a POSIX shell.
package shell

import "strings"

// Quote makes one word, in which nothing is expanded.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// Flags writes a repeatable flag once for each value.
func Flags(name string, values []string) string {
	flags := make([]string, len(values))
	for i, value := range values {
		flags[i] = name + " " + Quote(value)
	}

	return strings.Join(flags, " ")
}
