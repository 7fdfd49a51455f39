package kube

import (
	"iter"
	"strings"

	"sigs.k8s.io/yaml"
)

// documents yields the documents of a YAML stream. Like Helm, it starts one at
// any line that begins with three dashes.
func documents(stream string) iter.Seq[string] {
	stream = strings.TrimPrefix(strings.TrimPrefix(stream, "\ufeff"), "---")
	return strings.SplitSeq(stream, "\n---")
}

// decode returns a document's fields, or none for an empty document. Bulky
// parts may be left out, as outline says.
func decode(document string) (map[string]any, error) {
	short := outline(document)
	fields, err := decodeWhole(short)
	if err != nil && short != document {
		// What was left out may have held an anchor, or the end of a string.
		return decodeWhole(document)
	}
	return fields, err
}

func decodeWhole(document string) (map[string]any, error) {
	if len(document) > MaxDocumentBytes {
		return nil, errChartSize
	}
	var fields map[string]any
	err := yaml.Unmarshal([]byte(document), &fields)
	return fields, err
}

// outline shortens a document by what no identity depends on: it puts one
// entry in place of all that is below a "properties" or "data" key. Those hold
// nearly all the text of a chart, and parsing them is most of the cost.
func outline(document string) string {
	var out strings.Builder
	skipBelow, replaced := -1, false
	for line := range strings.Lines(document) {
		content := strings.TrimLeft(line, " ")
		indent := len(line) - len(content)
		content = strings.TrimSpace(content)
		if skipBelow >= 0 {
			if content == "" || content[0] == '#' {
				continue
			}
			if indent > skipBelow {
				if !replaced && content != "{}" {
					out.WriteString(line[:indent] + "omitted: true\n")
					replaced = true
				}
				continue
			}
			skipBelow = -1
		}
		out.WriteString(line)
		if content == "properties:" || content == `"properties":` || content == "data:" {
			skipBelow, replaced = indent, false
		}
	}
	return out.String()
}

// firstManifest returns the first document that is not empty, which is all
// that the providers of single manifests read.
func firstManifest(stream string) map[string]any {
	for document := range documents(stream) {
		fields, err := decode(document)
		if err != nil && isUnknown(document) {
			fields, _ = decode(withoutUnknownLines(document))
		}
		if err != nil || len(fields) > 0 {
			return fields
		}
	}
	return nil
}

// withoutUnknownLines drops each line that is a Placeholder and has no key. It
// stands for a block of YAML, and as a bare word it breaks the syntax.
func withoutUnknownLines(document string) string {
	var out strings.Builder
	for line := range strings.Lines(document) {
		if !strings.HasPrefix(strings.TrimSpace(line), Placeholder) || strings.Contains(line, ":") {
			out.WriteString(line)
		}
	}
	return out.String()
}
