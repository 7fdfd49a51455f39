package planjson

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

// repeated makes n copies of the text, each in a module instance of its own.
func repeated(text, separator string, n int) string {
	var b strings.Builder
	for i := range n {
		if i > 0 {
			b.WriteString(separator)
		}
		b.WriteString(strings.ReplaceAll(text, "terraform_data.kept",
			fmt.Sprintf("module.m[%d].terraform_data.kept[%d]", i/100, i%100)))
	}
	return b.String()
}

// grownLog repeats the lines of a recording that name its one resource.
func grownLog(b *testing.B, suffix string, n int) []byte {
	var grown strings.Builder
	for line := range strings.Lines(recorded(b, "no-changes/terraform-1.15.5"+suffix)) {
		if strings.Contains(line, "terraform_data.kept") {
			line = repeated(line, "", n)
		}
		grown.WriteString(line)
	}
	return []byte(grown.String())
}

// grownPlan repeats the resource in the changes, the planned values and the prior state.
func grownPlan(b *testing.B, n int) []byte {
	const start = `[{"address":"terraform_data.kept"`
	parts := strings.Split(recorded(b, "no-changes/terraform-1.15.5.plan.json"), start)
	for i := 1; i < len(parts); i++ {
		rest := start[1:] + parts[i]
		var element json.RawMessage
		if err := newDecoder([]byte(rest)).Decode(&element); err != nil {
			b.Fatal(err)
		}
		parts[i] = repeated(string(element), ",", n) + rest[len(element):]
	}
	return []byte(strings.Join(parts, "["))
}

func BenchmarkReadSaved(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		for _, form := range []string{".jsonl", ".txt", ".plan.json"} {
			b.Run(fmt.Sprint(form[1:], "/", n), func(b *testing.B) {
				var read func() (*Run, error)
				var input []byte
				if form == ".plan.json" {
					input, read = grownPlan(b, n), func() (*Run, error) {
						return ReadSaved(nil, bytes.NewReader(input))
					}
				} else {
					input, read = grownLog(b, form, n), func() (*Run, error) {
						return ReadSaved(bytes.NewReader(input), nil)
					}
				}
				b.SetBytes(int64(len(input)))
				b.ReportAllocs()
				for b.Loop() {
					if run, err := read(); err != nil || len(run.Prior) != n {
						b.Fatal("not all was read: ", err)
					}
				}
			})
		}
	}
}
