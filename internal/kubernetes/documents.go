package kubernetes

import (
	"errors"
	"iter"
	"strings"

	"sigs.k8s.io/yaml"
)

// MaxDocumentBytes bounds a manifest or a values file, as far as it is parsed.
const MaxDocumentBytes = 8 << 20

// Documents yields the documents of a YAML stream. Like Helm, it starts one at
// any line that begins with three dashes.
func Documents(stream string) iter.Seq[string] {
	stream = strings.TrimPrefix(strings.TrimPrefix(stream, "\ufeff"), "---")
	return strings.SplitSeq(stream, "\n---")
}

// Decode returns a document's fields, or none for an empty document. Bulky
// parts may be left out, as Outline says.
func Decode(document string) (map[string]any, error) {
	short := Outline(document)
	fields, err := DecodeWhole(short)
	if err != nil && short != document {
		// What was left out may have held an anchor, or the end of a string.
		return DecodeWhole(document)
	}
	return fields, err
}

// DecodeWhole is Decode with nothing left out.
func DecodeWhole(document string) (map[string]any, error) {
	if len(document) > MaxDocumentBytes {
		return nil, errors.New("the document is too large")
	}
	var fields map[string]any
	err := yaml.Unmarshal([]byte(document), &fields)
	return fields, err
}

// Outline shortens a document by what no identity depends on: it puts one
// entry in place of all that is below a "properties" or "data" key. Those hold
// nearly all the text of a chart, and parsing them is most of the cost.
func Outline(document string) string {
	var out strings.Builder
	var omitted *omission
	for line := range strings.Lines(document) {
		content := strings.TrimLeft(line, " ")
		indent := line[:len(line)-len(content)]
		content = strings.TrimSpace(content)
		if omitted != nil && (content == "" || content[0] == '#') {
			continue
		}
		if omitted != nil && len(indent) > omitted.below {
			omitted.add(indent, content)
			continue
		}
		out.WriteString(omitted.entry())
		out.WriteString(line)
		if omitted = nil; content == "properties:" || content == `"properties":` || content == "data:" {
			omitted = &omission{below: len(indent)}
		}
	}
	return out.String() + omitted.entry()
}

// FirstManifest returns the first document that is not empty, which is all
// that the providers of single manifests read.
func FirstManifest(stream string) map[string]any {
	for document := range Documents(stream) {
		fields, err := Decode(document)
		if err != nil && IsUnknown(document) {
			fields, _ = Decode(WithoutUnknownLines(document))
		}
		if err != nil || len(fields) > 0 {
			return fields
		}
	}
	return nil
}

// WithoutUnknownLines drops each line that is a Placeholder and has no key. It
// stands for a block of YAML, and as a bare word it breaks the syntax.
func WithoutUnknownLines(document string) string {
	var out strings.Builder
	for line := range strings.Lines(document) {
		if !strings.HasPrefix(strings.TrimSpace(line), Placeholder) || strings.Contains(line, ":") {
			out.WriteString(line)
		}
	}
	return out.String()
}
