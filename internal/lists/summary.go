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

// Join lists items as a sentence does. With the conjunction "or", it returns "a, b or c".
func Join(items []string, conjunction string) string {
	last := len(items) - 1
	if last <= 0 {
		return strings.Join(items, "")
	}

	return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
}

// Count writes a number with its noun, as in "1 stage" and "3 stages".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}

	return fmt.Sprintf("%d %ss", n, noun)
}
