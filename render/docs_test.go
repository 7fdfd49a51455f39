package render_test

import (
	"regexp"
	"strings"
	"testing"

	"tfsplit/render"
)

// A code block that follows a comment naming a file must be a part of that file.
var shownOutput = regexp.MustCompile("(?s)<!-- from (\\S+) -->\n```\\w*\n(.*?)```\n")

func TestDocsShowRealOutput(t *testing.T) {
	for _, page := range []string{"generated-files.md", "gitlab.md", "github.md", "stage-plan.md", "review.md"} {
		blocks := shownOutput.FindAllStringSubmatch(readFile(t, "../docs/"+page), -1)
		if len(blocks) == 0 {
			t.Errorf("%s shows no output", page)
		}
		for _, block := range blocks {
			if !strings.Contains(readFile(t, "../"+block[1]), block[2]) {
				t.Errorf("%s shows what %s does not hold:\n%s", page, block[1], block[2])
			}
		}
	}
}

func TestDocsNameEveryFormat(t *testing.T) {
	page := readFile(t, "../docs/generated-files.md")
	for _, format := range render.Formats() {
		if !strings.Contains(page, "| `"+string(format)+"` |") {
			t.Errorf("the table of formats lacks %s", format)
		}
	}
}
