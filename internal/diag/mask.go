// Package diag is the one place that keeps secret values out of text.
package diag

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A value shorter than shortest, such as "dev", would be cut out of every word
// that holds it. It is hidden only if it is a secret, and stands as a word.
// One shorter than shortestWord would give itself away by the gaps that it left.
const (
	shortest     = 6
	shortestWord = 3
)

const hidden = "(hidden)"

// Mask holds the values to hide. The zero value hides nothing.
type Mask struct {
	values, words []string
	// replace is made when it is first needed.
	replace func(string) string
}

// Add hides values that may or may not be secret.
func (m *Mask) Add(values ...string) {
	for _, value := range values {
		if len(value) >= shortest {
			// A message may quote the value, and a file ends its last line.
			quoted := strconv.Quote(value)
			m.values, m.replace = append(m.values, value, quoted[1:len(quoted)-1]), nil
		}
		if trimmed := strings.TrimSpace(value); trimmed != value {
			m.Add(trimmed)
		}
	}
}

// AddSecret hides values that are known to be secret, the short ones too.
func (m *Mask) AddSecret(values ...string) {
	m.Add(values...)
	for _, value := range values {
		if value = strings.TrimSpace(value); shortestWord <= len(value) && len(value) < shortest {
			m.words, m.replace = append(m.words, value), nil
		}
	}
}

// Text returns text without the values.
func (m *Mask) Text(text string) string {
	if m.replace == nil {
		m.replace = m.replacer()
	}
	return m.replace(text)
}

func (m *Mask) replacer() func(string) string {
	// The longest goes first, so that no part of it is left by one that it starts with.
	longestFirst := func(a, b string) int { return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a, b)) }
	slices.SortFunc(m.values, longestFirst)
	slices.SortFunc(m.words, longestFirst)
	m.values, m.words = slices.Compact(m.values), slices.Compact(m.words)
	var pairs []string
	for _, value := range m.values {
		pairs = append(pairs, value, hidden)
	}
	values := strings.NewReplacer(pairs...)
	return func(text string) string {
		text = values.Replace(text)
		for _, word := range m.words {
			text = replaceWord(text, word)
		}
		return text
	}
}

// replaceWord hides word where it is no part of a longer one, nor the name in an address.
func replaceWord(text, word string) string {
	continues := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' }
	parts := strings.Split(text, word)
	var out strings.Builder
	for i, part := range parts[:len(parts)-1] {
		before, _ := utf8.DecodeLastRuneInString(part)
		after, _ := utf8.DecodeRuneInString(parts[i+1])
		if out.WriteString(part); continues(before) || before == '.' || continues(after) {
			out.WriteString(word)
		} else {
			out.WriteString(hidden)
		}
	}
	return out.String() + parts[len(parts)-1]
}

// Error returns an error that is err in all but its text, or nil for nil.
func (m *Mask) Error(err error) error { return Reword(err, m.Text) }

// Reword is Error for any change of the text.
func Reword(err error, change func(string) string) error {
	if err == nil {
		return nil
	}
	return &maskedError{change(err.Error()), err}
}

type maskedError struct {
	text  string
	cause error
}

func (e *maskedError) Error() string { return e.text }
func (e *maskedError) Unwrap() error { return e.cause }
