package kubernetes

import (
	"errors"
	"fmt"
	"hash"
	"hash/fnv"
	"iter"
	"strings"

	"sigs.k8s.io/yaml"
)

// MaxDocumentBytes limits the text of a manifest or a values file that is
// parsed. What Outline leaves out does not count.
const MaxDocumentBytes = 8 << 20

// Documents yields the documents of a YAML stream. Like Helm, it starts a new
// one at any line that begins with three dashes.
func Documents(stream string) iter.Seq[string] {
	stream = strings.TrimPrefix(stream, "\ufeff")
	stream = strings.TrimPrefix(stream, "---")

	return strings.SplitSeq(stream, "\n---")
}

// Decode returns the fields of a document, or nil for an empty document. It may
// leave out the bulky parts, as Outline describes.
func Decode(document string) (map[string]any, error) {
	outline := Outline(document)

	fields, err := DecodeWhole(outline)
	if err != nil && outline != document {
		// The part that was left out may have held an anchor, or the end of a string.
		return DecodeWhole(document)
	}

	return fields, err
}

// DecodeWhole is like Decode, but leaves nothing out.
func DecodeWhole(document string) (map[string]any, error) {
	if len(document) > MaxDocumentBytes {
		return nil, errors.New("the document is too large")
	}

	var fields map[string]any
	err := yaml.Unmarshal([]byte(document), &fields)

	return fields, err
}

// FirstManifest decodes the first document that is not empty. The providers
// that apply a single manifest read no further.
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

// WithoutUnknownLines drops each line that starts with a Placeholder and has no
// key. Such a line stands for a block of YAML, and as a bare word it would break
// the syntax.
func WithoutUnknownLines(document string) string {
	var kept strings.Builder
	for line := range strings.Lines(document) {
		if strings.HasPrefix(strings.TrimSpace(line), Placeholder) && !strings.Contains(line, ":") {
			continue
		}
		kept.WriteString(line)
	}

	return kept.String()
}

// Outline shortens a document. It replaces all lines below a "properties" or
// "data" key with a single entry that holds their digest.
//
// Those lines are the schemas of CRDs and the content of ConfigMaps. They are
// nearly all the text of a chart, so parsing them would be most of the cost,
// and tfsplit only needs to know whether they changed.
func Outline(document string) string {
	var outline strings.Builder
	var omitted *omittedBlock

	for line := range strings.Lines(document) {
		indent := len(line) - len(strings.TrimLeft(line, " "))
		content := strings.TrimSpace(line)

		if omitted != nil {
			if content == "" || content[0] == '#' {
				continue
			}
			if indent > omitted.keyIndent {
				omitted.addLine(indent, content)
				continue
			}

			outline.WriteString(omitted.replacement())
			omitted = nil
		}

		outline.WriteString(line)
		if content == "properties:" || content == `"properties":` || content == "data:" {
			omitted = &omittedBlock{keyIndent: indent, digest: fnv.New64a()}
		}
	}

	if omitted != nil {
		outline.WriteString(omitted.replacement())
	}

	return outline.String()
}

// omittedBlock collects the lines below a key that Outline leaves out.
type omittedBlock struct {
	keyIndent int

	// entryIndent is the indentation of the key's entries, or 0 if it has none.
	entryIndent int

	// descriptionIndent is the indentation of the description that is being
	// skipped, or 0 outside a description.
	descriptionIndent int

	digest hash.Hash64

	// buffer saves an allocation for each line.
	buffer []byte
}

func (b *omittedBlock) addLine(indent int, content string) {
	if b.entryIndent == 0 && content != "{}" {
		b.entryIndent = indent
	}

	// As in SchemaDigest, descriptions do not count. One may span several lines.
	if b.descriptionIndent > 0 && indent > b.descriptionIndent {
		return
	}
	if strings.HasPrefix(content, "description: ") {
		b.descriptionIndent = indent
		return
	}
	b.descriptionIndent = 0

	b.buffer = append(b.buffer[:0], byte(indent-b.keyIndent))
	b.buffer = append(b.buffer, content...)
	b.digest.Write(b.buffer)
}

// replacement returns one line of YAML that differs whenever the omitted lines do.
func (b *omittedBlock) replacement() string {
	if b.entryIndent == 0 {
		return ""
	}

	return fmt.Sprintf("%somitted: x%x\n", strings.Repeat(" ", b.entryIndent), b.digest.Sum64())
}
