package planjson

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"golang.org/x/text/encoding/charmap"
)

func prefixed(prefix, text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		b.WriteString(prefix + line)
	}
	return b.String()
}

func numbered(prefix func(line int) string) func(string) string {
	return func(text string) string {
		var b strings.Builder
		for i, line := range slices.Collect(strings.Lines(text)) {
			b.WriteString(prefix(i+1) + line)
		}
		return b.String()
	}
}

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

func utf16le(text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = binary.LittleEndian.AppendUint16(data, unit)
	}
	return string(data)
}

func gitlabJob(text string) string {
	return "\x1b[0KRunning with gitlab-runner 18.2.0\x1b[0;m\n" +
		"section_start:1750000000:step_script\r\x1b[0K\x1b[0K\x1b[36;1mExecuting \"step_script\" stage of the job script\x1b[0;m\n" +
		"\x1b[32;1m$ helm repo update\x1b[0;m\nError: no repositories found. You must add one before updating\n" +
		"\x1b[32;1m$ terraform init\x1b[0;m\nInitializing the backend...\nTerraform has been successfully initialized!\n" +
		"\x1b[32;1m$ terraform plan\x1b[0;m\n" + text +
		"section_end:1750000009:step_script\r\x1b[0Ksection_start:1750000009:cleanup_file_variables\r\x1b[0K\x1b[36;1mCleaning up project directory\x1b[0;m\n" +
		"\x1b[31;1mERROR: Job failed: exit code 1\n\x1b[0;m\n"
}

func githubJob(text string) string {
	return "##[group]Run terraform plan\nterraform plan\nshell: /usr/bin/bash -e {0}\n##[endgroup]\n" +
		"[command]/opt/terraform-bin plan\n" + text +
		"::debug::stderr: " + strings.ReplaceAll(text, "\n", "%0A") + "\n" +
		"##[error]Terraform exited with code 1.\nError: Process completed with exit code 1.\nPost job cleanup.\n"
}

// gitlabStamps splits long lines, as the runner does where a write ends within one.
func gitlabStamps(text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		b.WriteString("2026-03-01T10:00:00.123456Z 01O ")
		if len(line) > 40 {
			b.WriteString(line[:25] + "\n2026-03-01T10:00:00.123457Z 01O+")
			line = line[25:]
		}
		b.WriteString(line)
	}
	return b.String()
}

func misread(codePage *charmap.Charmap) func(string) string {
	return func(text string) string {
		garbled, _ := codePage.NewDecoder().String(text)
		return utf16le("\uFEFF" + crlf(garbled))
	}
}

// logForms are the ways in which output reaches tfsplit.
var logForms = map[string]func(string) string{
	"CRLF":              crlf,
	"twice CRLF":        func(s string) string { return crlf(crlf(s)) },
	"mark":              func(s string) string { return "\uFEFF" + s },
	"UTF-16":            func(s string) string { return utf16le("\uFEFF" + crlf(s)) },
	"code page 437":     misread(charmap.CodePage437),
	"code page 850":     misread(charmap.CodePage850),
	"code page 1252":    misread(charmap.Windows1252),
	"no last newline":   strings.TrimSpace,
	"visible escapes":   func(s string) string { return strings.ReplaceAll(s, "\x1b", "^[") },
	"GitLab":            gitlabJob,
	"GitLab with times": func(s string) string { return gitlabStamps(gitlabJob(s)) },
	"GitHub": func(s string) string {
		return "\uFEFF" + prefixed("2026-03-01T10:00:00.1234567Z ", githubJob(s))
	},
	"gh run view": func(s string) string {
		return prefixed("plan\tRun plan\t2026-03-01T10:00:00.1234567Z ", githubJob(s))
	},
	"Jenkins": func(s string) string {
		return prefixed("[2026-03-01T10:00:00.123Z] ", "+ terraform plan\n"+s+"[Pipeline] }\n")
	},
	"Jenkins console": func(s string) string { return prefixed("10:00:00  ", s) },
	"ts":              func(s string) string { return prefixed("Mar 01 10:00:00 ", s) },
	"Terragrunt":      func(s string) string { return prefixed("\x1b[90m10:00:00.123\x1b[0m STDOUT terraform: ", s) },
	"CodeBuild": numbered(func(n int) string {
		return fmt.Sprintf("[Container] 2026/03/01 10:00:%02d.%d ", n%60, n*37)
	}),
	"Cloud Build": func(s string) string {
		return "Starting Step #1 - \"plan\"\n" + prefixed(`Step #1 - "plan": `,
			s) + "Finished Step #1 - \"plan\"\nERROR\n"
	},
	"Compose": func(s string) string {
		return "Attaching to db-1, terraform-1\n" + strings.ReplaceAll(prefixed("terraform-1  | ", s), "\n",
			"\ndb-1         | ready\n")
	},
	"syslog": numbered(func(n int) string {
		return fmt.Sprintf("Mar %2d 10:00:%02d build-7 terraform[%d]: ", 9+n/20, n%60, 998+n)
	}),
	"midnight": numbered(func(n int) string {
		return map[bool]string{true: "Sat Feb 28 23:59:59 ", false: "Sun Mar  1 00:00:00 "}[n < 3]
	}),
	"trimmed fractions":      numbered(func(n int) string { return fmt.Sprint("10:00:0", float64(n%4)/4, "Z\t") }),
	"line numbers":           numbered(func(n int) string { return fmt.Sprintf("%3d  ", n) }),
	"elapsed time":           numbered(func(n int) string { return fmt.Sprintf("[%3ds] ", n*3) }),
	"a bar like the frame's": func(s string) string { return prefixed("infra │ ", s) },
	"indented": func(s string) string {
		return "My plan fails:\n\n" + prefixed("    ", s) + "\nAny ideas?\n"
	},
	"quoted in a browser": func(s string) string {
		return strings.Replace(prefixed("> ", s), ">   on", ">\u00a0  on", 1)
	},
	"tabs": func(s string) string { return prefixed("\t", s) },
	"quoted": func(s string) string {
		return "You wrote:\n\n" + strings.ReplaceAll(prefixed("> > ", s), " \n", "\n") + "\nAny ideas?\n"
	},
	"browser":  func(s string) string { return strings.ReplaceAll(s, "\n  ", "\n\u00a0\u00a0") },
	"Markdown": func(s string) string { return "The plan fails:\n\n```\n" + s + "```\n\nAny ideas?\n" },
}

func TestLogsAsPeopleHaveThem(t *testing.T) {
	if testing.Short() {
		t.Skip("it reads every recording in many forms")
	}

	for _, name := range []string{"changes", "unknown", "manifests", "no-changes", "variable", "outputs-only"} {
		for _, path := range recordings(t, name+"/terraform-1.15.5.*") {
			if strings.HasSuffix(path, ".json") {
				continue
			}
			clean := string(readFile(t, path))
			want := mustRead(t, clean, "")
			for how, transform := range logForms {
				t.Run(fmt.Sprint(path[len(fixtures):], " ", how), func(t *testing.T) {
					same(t, "run", want, mustRead(t, transform(clean), ""))
				})
			}
		}
	}
}

func TestPlansAsPeopleHaveThem(t *testing.T) {
	clean := recorded(t, "changes/terraform-1.15.5.plan.json")
	want := mustRead(t, "", clean)
	for how, text := range map[string]string{
		"UTF-16":          logForms["UTF-16"](clean),
		"mark":            "\uFEFF" + clean,
		"GitHub's action": "[command]/opt/terraform-bin show -json saved\n" + clean + "::debug::exitcode: 0\n",
		"in a job log":    logForms["GitLab with times"](clean),
		"syslog":          logForms["syslog"](clean),
		"jq":              reindent(t, clean),
	} {
		same(t, how, want, mustRead(t, "", text))
	}
}

// The human forms must give what the stream gives, but for how the detail is wrapped.
func TestHumanDiagnosticsEqualThoseOfTheStream(t *testing.T) {
	list := func(diagnostics []Diagnostic) []string {
		var all []string
		for _, d := range diagnostics {
			if !d.Warning {
				d.Summary, d.Detail = d.normalizedText()
				all = append(all, varyingText.ReplaceAllString(d.String(), ""))
			}
		}
		return sorted(all)
	}
	for _, human := range recordings(t, "*/*.txt") {
		stream := strings.TrimSuffix(strings.TrimSuffix(human, ".txt"), ".no-color") + ".jsonl"
		same(t, human, list(mustStream(t, readFile(t, stream)).Diagnostics),
			list(ReadDiagnostics(string(readFile(t, human)))))
	}
}

func TestStandardErrorOutOfOrder(t *testing.T) {
	clean := recorded(t, "unknown/terraform-1.15.5.txt")
	want := mustRead(t, clean, "")
	at := strings.LastIndexByte(upTo(clean, boxTop), '\n') + 1
	stdout, stderr := clean[:at], clean[at:]
	same(t, "errors first", want, mustRead(t, stderr+stdout, ""))

	var mixed strings.Builder
	out := strings.SplitAfter(stdout, "\n")
	for i, line := range strings.SplitAfter(stderr, "\n") {
		if mixed.WriteString(line); i < len(out) {
			mixed.WriteString(out[i])
		}
	}
	same(t, "line by line", want, mustRead(t, mixed.String(), ""))

	alone := mustRead(t, stderr, "")
	same(t, "errors alone", want.Diagnostics, alone.Diagnostics)
	if len(alone.Omissions) != 1 || !strings.Contains(alone.Omissions[0], "not its changes") {
		t.Errorf("errors alone lack %q", alone.Omissions)
	}
}

func TestTitleOfAReportIsNoError(t *testing.T) {
	for _, name := range []string{"unknown", "variable"} {
		clean := recorded(t, name+"/terraform-1.15.5.no-color.txt")
		same(t, name, mustRead(t, clean, ""), mustRead(t, "Error: my plan fails\n\n"+prefixed("    ", clean), ""))
	}
}

func TestPrefixOnOneStreamOnly(t *testing.T) {
	for _, suffix := range []string{".txt", ".no-color.txt"} {
		clean := recorded(t, "unknown/terraform-1.15.5"+suffix)
		at := strings.LastIndexByte(upTo(upTo(clean, boxTop), "Error: "), '\n') + 1
		stdout, stderr := clean[:at], clean[at:]
		same(t, "no prefix on errors", mustRead(t, clean, ""), mustRead(t, prefixed("10:00:00 ", stdout)+stderr, ""))
		same(t, "another on errors", mustRead(t, clean, ""),
			mustRead(t, prefixed("out> ", stdout)+prefixed("[2] err: ", stderr), ""))
	}
}

// What the engine shows of a value or of a provisioner's output is not its own text with a prefix.
func TestOutputWithinOutputIsNoPrefix(t *testing.T) {
	clean := recorded(t, "changes/terraform-1.15.5.no-color.txt")
	inner := recorded(t, "unknown/terraform-1.15.5.txt")
	for _, indent := range []string{"            ", "            # "} {
		value := strings.Replace(clean, "\n    }\n",
			"\n      + note = <<-EOT\n"+prefixed(indent, inner)+"        EOT\n    }\n", 1)
		same(t, "in a value", mustRead(t, clean, ""), mustRead(t, value, ""))
		same(t, "in a value, with a prefix", mustRead(t, clean, ""), mustRead(t, prefixed("10:00:00 ", value), ""))
	}
	same(t, "from a provisioner", nil, ReadDiagnostics(prefixed("terraform_data.a (local-exec): ", inner)))
}

func TestLongLine(t *testing.T) {
	long := strings.Repeat("x", 5<<20)
	stream := strings.Replace(recorded(t, "ordinary/terraform-1.15.5.jsonl"), "The size must be positive.", long, 1)
	if detail := mustRead(t, stream, "").Errors()[0].Detail; detail != long {
		t.Errorf("the detail has %d bytes", len(detail))
	}
}

func TestStringIsTheEnginesText(t *testing.T) {
	human := recorded(t, "variable/terraform-1.15.5.no-color.txt")
	got := mustRead(t, recorded(t, "variable/terraform-1.15.5.jsonl"), "").Errors()[0].String()
	head, _, _ := strings.Cut(got, "The root module")
	if !strings.Contains(human, head) ||
		!strings.HasSuffix(strings.Join(strings.Fields(human), " "), strings.Join(strings.Fields(got), " ")) {
		t.Errorf("got\n%s\nwant\n%s", got, human)
	}
}
