package settings

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"sort"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// parseYAML returns nil for a file that holds only comments.
func parseYAML(path string, text []byte) (*yaml.Node, error) {
	var ends []int
	end := 0
	for line := range bytes.Lines(text) {
		end += len(line)
		if ends = append(ends, end); !utf8.Valid(line) {
			return nil, &Error{path, len(ends), "this line is not UTF-8: save the file as UTF-8"}
		}
	}
	docs, problem := documents(text)
	switch {
	case problem != "":
		// The library gives no line for some faults, and for others the line
		// before the enclosing block. The fault is where the text starts to have it.
		line := 1 + sort.Search(len(ends)-1, func(i int) bool {
			_, early := documents(text[:ends[i]])
			return early == problem
		})
		if bytes.Contains(text[:ends[line-1]], []byte("\u00a0")) {
			return nil, &Error{path, line, "this is not valid YAML: a no-break space on or above this line must be an ordinary one"}
		}
		return nil, &Error{path, line, "this is not valid YAML: " + problem + advice(problem)}
	case len(docs) > 1:
		return nil, &Error{path, docs[1].Line, `a second YAML document starts here: remove the "---"`}
	case len(docs) == 1:
		return docs[0].Content[0], nil
	}
	return nil, nil
}

var problemPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)

// documents returns those that are not empty, or else what is wrong with the text.
func documents(text []byte) (docs []*yaml.Node, problem string) {
	for dec := yaml.NewDecoder(bytes.NewReader(text)); ; {
		doc := &yaml.Node{}
		switch err := dec.Decode(doc); {
		case errors.Is(err, io.EOF):
			return docs, ""
		case err != nil:
			return nil, problemPrefix.ReplaceAllString(err.Error(), "")
		case len(doc.Content) > 0 && doc.Content[0].ShortTag() != "!!null":
			docs = append(docs, doc)
		}
	}
}

func advice(problem string) string {
	has := func(text string) bool { return strings.Contains(problem, text) }
	switch {
	case has("cannot start any token"), has("tab character"):
		return " (indent with spaces, not tabs)"
	case has("alphabetic or numeric"), has("did not find expected ','"):
		return " (put single quotes around a kind that starts with *, and around an address with a key)"
	case has("escape"), has("hexdecimal"):
		return " (write a path with forward slashes)"
	}
	return ""
}
