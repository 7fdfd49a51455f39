package kubernetes

import (
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
	"strings"
)

// SchemaDigest tells two schemas of a kind apart within one run. Descriptions do not count.
type SchemaDigest uint64

var digestSeed = maphash.MakeSeed()

func digestOf(schemas ...any) SchemaDigest {
	var h maphash.Hash
	h.SetSeed(digestSeed)
	var add func(v any)
	add = func(v any) {
		switch v := v.(type) {
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(v)) {
				if _, isText := v[key].(string); key != "description" || !isText {
					fmt.Fprintf(&h, "%q{", key)
					add(v[key])
					fmt.Fprint(&h, "}")
				}
			}
		case []any:
			for _, item := range v {
				add(item)
			}
		default:
			fmt.Fprintf(&h, "%v,", v)
		}
	}
	add(schemas)
	return SchemaDigest(h.Sum64())
}

// omission stands for the lines below a key that Outline leaves out.
type omission struct {
	// below is the indentation of that key, and text that of a description that is being passed over.
	below, text int
	indent      string
	digest      maphash.Hash
}

func (o *omission) add(indent, content string) {
	if o.indent == "" && content != "{}" {
		o.indent = indent
		o.digest.SetSeed(digestSeed)
	}
	switch {
	case o.text > 0 && len(indent) > o.text:
	case strings.HasPrefix(content, "description: "):
		o.text = len(indent)
	default:
		o.text = 0
		_ = o.digest.WriteByte(byte(len(indent) - o.below))
		_, _ = o.digest.WriteString(content)
	}
}

// entry returns one line of YAML that differs where the omitted lines do.
func (o *omission) entry() string {
	if o == nil || o.indent == "" {
		return ""
	}
	return fmt.Sprintf("%somitted: x%x\n", o.indent, o.digest.Sum64())
}
