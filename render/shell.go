package render

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"text/template"
	"unicode"

	"tfsplit/internal/shell"
	"tfsplit/internal/terraform/cli"
	"tfsplit/splitter"
)

// This file writes the script and the Makefile. They, and the jobs of a GitLab
// pipeline, run the same shell code, which is in templates/run. Start reading at
// program.tmpl there. The Go code makes every decision that can be made when the
// file is written, so that the shell code only has to compare lines of text.

func writeShell(out *bytes.Buffer, _ Options, plans []*splitter.Plan) error {
	script, err := newProgram(plans[0])
	if err != nil {
		return err
	}

	script.Format = Shell
	script.Usage = usage{
		AutoApprove: "--auto-approve",
		Allow:       "--allow unreviewed",
		Dir:         "--dir",
		Done:        "--done ",
		Rerun:       "run this again",
	}
	return runTemplates().ExecuteTemplate(out, "script", script)
}

// makefile is the data of the template "make".
type makefile struct {
	program
	// Goal is the target that runs every stage, and StagePrefix starts the target
	// of each stage. Both name the root module and the operation, so that one
	// Makefile can include several generated ones.
	Goal        string
	StagePrefix string
	// Script holds the lines of the script that the recipes run.
	Script []string
}

func writeMake(out *bytes.Buffer, _ Options, plans []*splitter.Plan) error {
	plan := plans[0]
	script, err := newProgram(plan)
	if err != nil {
		return err
	}

	script.Format = Make
	script.OneStageEachRecipe = len(plan.Steps) == 0
	script.Usage = usage{
		AutoApprove: "AUTO_APPROVE=1",
		Allow:       "ALLOW=unreviewed",
		Dir:         "TFSPLIT_DIR",
		Done:        "DONE=",
		Rerun:       "run this again",
	}

	prefix := strings.TrimSuffix("tfsplit-"+slug(plan.Run), "-")
	file := makefile{program: script, Goal: prefix + "-" + verb(plan), StagePrefix: prefix + "-stage"}
	if plan.Destroy {
		file.StagePrefix = prefix + "-destroy-stage"
	}

	file.Script, err = templateLines("make-script", script)
	if err != nil {
		return err
	}
	return runTemplates().ExecuteTemplate(out, "make", file)
}

//go:embed templates/run/*.tmpl
var runTemplateFiles embed.FS

// runTemplates returns the templates of the files that run.
var runTemplates = sync.OnceValue(func() *template.Template {
	funcs := template.FuncMap{
		"marker": func() string { return marker },
		"word":   shellLiteral,
		"lines":  shellLines,
		"since":  sinceCondition,
		"json":   jsonText,
	}
	return template.Must(template.New("").Funcs(funcs).ParseFS(runTemplateFiles, "templates/run/*.tmpl"))
})

// templateLines executes a template of shell code that another file is to carry, line by line.
func templateLines[T program | chain](name string, data T) ([]string, error) {
	var text strings.Builder
	if err := runTemplates().ExecuteTemplate(&text, name, data); err != nil {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n"), nil
}

// shellLiteral writes a line of text as one shell word.
//
// A character that cannot be shown, such as a tab, is written as a call of
// printf. It could hide text from a reviewer, or end a line of YAML.
func shellLiteral(text string) string {
	var word strings.Builder
	for {
		start := strings.IndexFunc(text, isInvisible)
		if start < 0 {
			return word.String() + shell.Quote(text)
		}
		word.WriteString(shell.Quote(text[:start]))

		char := []rune(text[start:])[0]
		text = text[start+len(string(char)):]

		word.WriteString(`"$(printf '`)
		for _, b := range []byte(string(char)) {
			fmt.Fprintf(&word, `\%03o`, b)
		}
		word.WriteString(`')"`)
	}
}

// shellLines writes text that may have several lines as one shell word on one
// line. A literal line break would have to be indented in a pipeline, and
// commented out in a Makefile. Line breaks at the end of the text are lost.
func shellLines(text string) string {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	if len(lines) == 1 {
		return shellLiteral(lines[0])
	}

	for i, line := range lines {
		lines[i] = shellLiteral(line)
	}
	return `"$(printf '%s\n' ` + strings.Join(lines, " ") + `)"`
}

func isInvisible(char rune) bool { return !unicode.IsGraphic(char) }

// inDoubleQuotes escapes text for use between the double quotes of a shell word.
var inDoubleQuotes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`, "`", "\\`").Replace

// sinceCondition returns a shell condition that holds if the program that a file
// runs is one of these releases, or a later one.
func sinceCondition(releases cli.Since) string {
	var conditions []string
	for _, command := range slices.Sorted(maps.Keys(releases)) {
		minorVersion := strings.TrimSuffix(releases[command], ".0")
		conditions = append(conditions, fmt.Sprintf("since '%s %s'", productName(command), minorVersion))
	}
	return strings.Join(conditions, " || ")
}

// productName returns the name that a command prints for `version`.
func productName(command string) string {
	if command == "tofu" {
		return "OpenTofu"
	}
	return "Terraform"
}

// jsonText writes a value as JSON, which is valid YAML on one line.
func jsonText(value any) (string, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return strings.TrimSpace(text.String()), err
}
