package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"tfsplit/render"
	"tfsplit/splitter"
)

var (
	// quotation matches a code block that follows a comment naming the file that it is from.
	quotation = regexp.MustCompile("(?s)<!-- from (\\S+) -->\n```\\w*\n(.*?)```\n")
	// relativeLink matches the path and the anchor of a link that has no scheme.
	relativeLink = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation  = regexp.MustCompile(`[^\w -]`)
)

func TestQuotationsAreReal(t *testing.T) {
	count := 0
	for _, page := range pages(t) {
		for _, match := range quotation.FindAllStringSubmatch(read(t, page), -1) {
			count++

			source, quoted := match[1], match[2]
			if !strings.Contains(read(t, "../"+source), quoted) {
				t.Errorf("%s shows what %s does not hold:\n%s", page, source, quoted)
			}
		}
	}

	if count == 0 {
		t.Error("the manual quotes no file")
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, page := range pages(t) {
		for _, match := range relativeLink.FindAllStringSubmatch(read(t, page), -1) {
			target, anchor := page, match[2]
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}

			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
				continue
			}

			if anchor != "" && !slices.Contains(anchors(read(t, target)), anchor) {
				t.Errorf("%s: %s has no heading for #%s", page, target, anchor)
			}
		}
	}
}

func TestEveryFormatIsListed(t *testing.T) {
	page := read(t, "commands.md")
	for _, format := range render.Formats() {
		if !strings.Contains(page, "| `"+string(format)+"` |") {
			t.Errorf("commands.md lacks the format %s", format)
		}
	}
}

func TestEverySafetyCheckIsListed(t *testing.T) {
	page := read(t, "running.md")
	for _, check := range splitter.CheckNames() {
		if !strings.Contains(page, "`"+string(check)+"`") {
			t.Errorf("running.md lacks the safety check %s", check)
		}
	}
}

// pages returns the paths of the manual's pages, and of those at the top of the repository.
func pages(t *testing.T) []string {
	t.Helper()

	manual, err := filepath.Glob("*.md")
	if err != nil {
		t.Fatal(err)
	}

	return append(manual, "../README.md", "../CONTRIBUTING.md", "../CHANGELOG.md")
}

// anchors returns the names under which a link reaches the headings of a page.
func anchors(page string) []string {
	var names []string
	for _, match := range heading.FindAllStringSubmatch(page, -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(match[1]), "")
		names = append(names, strings.ReplaceAll(words, " ", "-"))
	}

	return names
}

func read(t *testing.T, path string) string {
	t.Helper()

	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}

	return string(content)
}
