package lists

import (
	"fmt"
	"strings"
)

// Head returns at most limit items from the start of a list, and the number of
// items that it left out.
func Head[T any](items []T, limit int) (shown []T, omitted int) {
	if len(items) <= limit {
		return items, 0
	}

	return items[:limit], len(items) - limit
}

// Summarize names at most limit items and counts the rest, as in
// "a, b and 3 more".
func Summarize(items []string, limit int) string {
	shown, omitted := Head(items, limit)

	text := strings.Join(shown, ", ")
	if omitted == 0 {
		return text
	}

	return fmt.Sprintf("%s and %d more", text, omitted)
}
