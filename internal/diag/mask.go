package diag

import (
	"bytes"
	"cmp"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

const (
	// hidden takes the place of a value.
	hidden = "(hidden)"

	// minValueLength is the length from which a value is hidden wherever it occurs. A shorter one,
	// such as "dev", would be cut out of every word that contains it.
	minValueLength = 6

	// minWordLength is the length from which a known secret is hidden where it stands as a word. A
	// shorter one would give itself away by the gaps that it left.
	minWordLength = 3
)

// Mask knows the values that must not be shown. The zero value hides nothing. A mask is safe
// for concurrent use.
//
// There are two kinds of value. A secret is known to be one, because Terraform marks it as
// sensitive or ephemeral. A given value came from the command line or the environment, and may be a
// password as well as the word "production". Error messages from outside tfsplit lose both kinds.
// tfsplit's own messages never quote a given value, so they are not searched for one.
type Mask struct {
	own knownTexts
	// viewOf is set in a mask that SecretsOnly returned.
	viewOf *Mask
}

// knownTexts is what a mask shares with its [Mask.SecretsOnly] view.
type knownTexts struct {
	mu sync.Mutex

	// values maps each text that is hidden anywhere to whether it is a secret.
	values map[string]bool
	// words are the short secrets.
	words map[string]bool
	// public are the texts that are never hidden.
	public map[string]bool

	// filters caches the filter of each view, by secretsOnly.
	filters map[bool]*filter
}

func (m *Mask) known() *knownTexts {
	if m.viewOf != nil {
		return m.viewOf.known()
	}

	return &m.own
}

// SecretsOnly returns a view of the mask that hides secrets and leaves given values alone. It is for
// text that the user must be able to read in full, such as a review or the output of a step.
func (m *Mask) SecretsOnly() *Mask {
	return &Mask{viewOf: m}
}

// Add hides given values, which may or may not be secret.
func (m *Mask) Add(values ...string) {
	m.known().update(func(known *knownTexts) {
		for _, value := range values {
			known.addValue(value, false)
		}
	})
}

// AddSecret hides values that are known to be secret, including short ones.
func (m *Mask) AddSecret(values ...string) {
	m.known().update(func(known *knownTexts) {
		for _, value := range values {
			known.addValue(value, true)

			word := strings.TrimSpace(value)
			if minWordLength <= len(word) && len(word) < minValueLength {
				known.words[word] = true
			}
		}
	})
}

// Keep names texts that are never hidden, even if they contain a value: addresses and file names.
// With the value "production", the address aws_db_instance.production_db then stays readable.
func (m *Mask) Keep(texts ...string) {
	m.known().update(func(known *knownTexts) {
		for _, text := range texts {
			known.public[text] = true
		}
	})
}

func (k *knownTexts) update(change func(*knownTexts)) {
	k.mu.Lock()
	defer k.mu.Unlock()

	if k.values == nil {
		k.values = map[string]bool{}
		k.words = map[string]bool{}
		k.public = map[string]bool{}
	}

	change(k)
	clear(k.filters)
}

// addValue adds each form in which a message may hold a value: as it is, escaped inside quotes, and
// without the newline that ends a file.
func (k *knownTexts) addValue(value string, isSecret bool) {
	for _, form := range []string{value, strings.TrimSpace(value)} {
		if len(form) < minValueLength {
			continue
		}

		quoted := strconv.Quote(form)
		for _, text := range []string{form, quoted[1 : len(quoted)-1]} {
			k.values[text] = k.values[text] || isSecret
		}
	}
}

// Writer returns a writer that passes text on to out without the values, including those that are
// added to the mask later.
//
// A value may be split over several writes, so the writer holds back an unfinished line, and lines
// that may be the start of a value. The caller must call Close to write the rest. That does not
// close out.
func (m *Mask) Writer(out io.Writer) io.WriteCloser {
	return &maskingWriter{mask: m, out: out}
}

// Text returns what the mask's writer makes of a whole text.
func (m *Mask) Text(text string) string {
	return m.filter().apply(text)
}

// Error returns an error that wraps err and has its message masked, or nil for nil. It is for errors
// of other programs and libraries, whose messages may quote their input.
func (m *Mask) Error(err error) error {
	return Reword(err, m.Text)
}

type maskingWriter struct {
	mask    *Mask
	out     io.Writer
	pending []byte
}

func (w *maskingWriter) Write(text []byte) (int, error) {
	w.pending = append(w.pending, text...)
	if !bytes.ContainsAny(text, "\r\n") {
		return len(text), nil
	}

	// A carriage return ends a line too, so that a progress bar keeps moving.
	end := bytes.LastIndexAny(w.pending, "\r\n") + 1
	if w.mask.filter().endsInsideValue(string(w.pending[:end])) {
		return len(text), nil
	}

	return len(text), w.flush(end)
}

func (w *maskingWriter) Close() error {
	return w.flush(len(w.pending))
}

func (w *maskingWriter) flush(end int) error {
	if end == 0 {
		return nil
	}

	masked := w.mask.Text(string(w.pending[:end]))
	w.pending = slices.Delete(w.pending, 0, end)
	_, err := io.WriteString(w.out, masked)

	return err
}

// filter hides the values that a mask knew at one moment.
type filter struct {
	replacer *strings.Replacer
	words    []string
	// multiline are the values that span lines, such as private keys.
	multiline []string
}

func (m *Mask) filter() *filter {
	known := m.known()
	known.mu.Lock()
	defer known.mu.Unlock()

	secretsOnly := m.viewOf != nil
	if known.filters == nil {
		known.filters = map[bool]*filter{}
	}
	if known.filters[secretsOnly] == nil {
		known.filters[secretsOnly] = known.newFilter(secretsOnly)
	}

	return known.filters[secretsOnly]
}

func (k *knownTexts) newFilter(secretsOnly bool) *filter {
	result := &filter{words: slices.SortedFunc(maps.Keys(k.words), longestFirst)}

	replacements := map[string]string{}
	var given []string
	for value, isSecret := range k.values {
		if secretsOnly && !isSecret {
			continue
		}

		replacements[value] = hidden
		if !isSecret {
			given = append(given, value)
		}
		if strings.ContainsAny(value, "\r\n") {
			result.multiline = append(result.multiline, value)
		}
	}

	// A public text is replaced by itself, which makes the replacer step over the values inside it.
	for text := range k.public {
		if slices.ContainsFunc(given, func(value string) bool { return strings.Contains(text, value) }) {
			replacements[text] = text
		}
	}

	var pairs []string
	for _, text := range slices.SortedFunc(maps.Keys(replacements), longestFirst) {
		pairs = append(pairs, text, replacements[text])
	}
	result.replacer = strings.NewReplacer(pairs...)

	return result
}

// longestFirst orders values so that a value is replaced before any other that it starts with.
// Otherwise the rest of the longer one would be left in the text.
func longestFirst(a, b string) int {
	return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a, b))
}

func (f *filter) apply(text string) string {
	text = f.replacer.Replace(text)
	for _, word := range f.words {
		text = replaceWord(text, word)
	}

	return text
}

// endsInsideValue reports whether the last lines of a text are the first lines of a value.
func (f *filter) endsInsideValue(text string) bool {
	for _, value := range f.multiline {
		for end := 1; end < len(value); end++ {
			endsLine := value[end-1] == '\n' || value[end-1] == '\r'
			if endsLine && strings.HasSuffix(text, value[:end]) {
				return true
			}
		}
	}

	return false
}

// replaceWord hides a word where it is neither part of a longer word nor the name in an address.
func replaceWord(text, word string) string {
	parts := strings.Split(text, word)
	last := len(parts) - 1

	var out strings.Builder
	for i, part := range parts[:last] {
		out.WriteString(part)

		before, _ := utf8.DecodeLastRuneInString(part)
		after, _ := utf8.DecodeRuneInString(parts[i+1])
		if isWordCharacter(before) || before == '.' || isWordCharacter(after) {
			out.WriteString(word)
		} else {
			out.WriteString(hidden)
		}
	}
	out.WriteString(parts[last])

	return out.String()
}

func isWordCharacter(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_'
}

// Reword returns an error that wraps err and has its message changed, or nil for nil.
func Reword(err error, change func(string) string) error {
	if err == nil {
		return nil
	}

	return &rewordedError{message: change(err.Error()), cause: err}
}

type rewordedError struct {
	message string
	cause   error
}

func (e *rewordedError) Error() string { return e.message }
func (e *rewordedError) Unwrap() error { return e.cause }
