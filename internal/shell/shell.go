// Package shell quotes text for a POSIX shell.
package shell

import "strings"

// Quote makes one word, in which nothing is expanded.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
