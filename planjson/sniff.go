package planjson

import (
	"bytes"
	"io"
	"regexp"

	"tfsplit/internal/textfile"
)

// maxInputBytes is several times the JSON of a plan with 100,000 instances.
const maxInputBytes = 1 << 30

func readText(r io.Reader) ([]byte, error) {
	return textfile.Decode(r, maxInputBytes)
}

// inputKind is what a file turned out to be. People pass the wrong file easily, and the
// error should say which one it was. Each value continues a sentence that starts with
// "the plan" or "the log".
type inputKind string

const (
	planDocument   inputKind = `is the output of "show -json"`
	stateDocument  inputKind = "is a state, not a plan"
	stagePlan      inputKind = "is a stage plan that tfsplit wrote"
	validateOutput inputKind = `is the output of "validate -json"`
	planLog        inputKind = `is the log of a plan, not the output of "show -json"`
	planFile       inputKind = "is a binary plan file (or another zip archive)"
	encryptedFile  inputKind = "is an encrypted plan or state"
	gzipFile       inputKind = "is compressed with gzip"
	binaryFile     inputKind = "is not text, or is UTF-16 with no byte-order mark, or UTF-32"
	emptyInput     inputKind = "is empty"
	otherInput     inputKind = "is not the output of Terraform or OpenTofu"
)

// documentStart is how the output of "show -json" starts.
const documentStart = `{"format_version"`

var (
	// firstKeyPattern matches the keys that can come first in one of Terraform's JSON
	// documents, whether the keys are as written or sorted. Its groups are the key and the
	// first character of the value.
	firstKeyPattern = regexp.MustCompile(`^\{\s*"(format_version|applyable|checks|complete|configuration|errored|` +
		`version|check_results|lineage|serial|encrypted_data|meta)"\s*:\s*(.)`)

	// humanOutputPattern tells a plan's output for people from other text.
	humanOutputPattern = regexp.MustCompile(
		`Error: |Plan:.{0,8} \d+ to|No changes\.|Refreshing state\.\.\.|Changes to Outputs:`)
)

// findPlanDocument is like identifyInput, but also finds the output of "show -json" among
// the lines that a wrapper or a CI job printed. It returns the text that it identified.
func findPlanDocument(text []byte) (inputKind, []byte) {
	kind := identifyInput(text)
	if kind != planLog && kind != otherInput {
		return kind, text
	}

	var documents []byte
	for _, line := range splitLog(text) {
		if bytes.HasPrefix(line.text, []byte(documentStart)) {
			documents = append(documents, line.text...)
		}
	}
	if documents == nil {
		return kind, text
	}

	return identifyInput(documents), documents
}

// identifyInput guesses what a file is without parsing it, so it also works on a file that
// is cut off.
func identifyInput(text []byte) inputKind {
	const headBytes = 512

	head := firstBytes(text, headBytes)
	switch {
	case len(bytes.TrimSpace(text)) == 0:
		return emptyInput
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		return planFile
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		return gzipFile
	case bytes.IndexByte(head, 0) >= 0:
		return binaryFile
	}

	trimmed := bytes.TrimLeft(text, " \t\r\n")
	if match := firstKeyPattern.FindSubmatch(firstBytes(trimmed, headBytes)); match != nil {
		return identifyJSON(trimmed, string(match[1]), match[2][0] == '"')
	}

	if bytes.Contains(text, []byte(`"@level"`)) || humanOutputPattern.Match(text) {
		return planLog
	}

	return otherInput
}

func firstBytes(text []byte, limit int) []byte {
	return text[:min(len(text), limit)]
}

func identifyJSON(text []byte, firstKey string, firstValueIsString bool) inputKind {
	hasKey := func(key string) bool { return bytes.Contains(text, []byte(`"`+key+`"`)) }

	switch firstKey {
	case "format_version":
		switch {
		case !firstValueIsString:
			return stagePlan
		case hasKey("planned_values"), hasKey("resource_changes"):
			return planDocument
		case hasKey("error_count"):
			return validateOutput
		case hasKey("values"):
			return stateDocument
		case !hasKey("terraform_version") && bytes.HasSuffix(bytes.TrimSpace(text), []byte("}")):
			// "show -json" prints nothing but the format version for an empty state.
			return stateDocument
		}

	case "version", "check_results", "lineage", "serial", "encrypted_data", "meta":
		switch {
		case hasKey("encrypted_data"):
			return encryptedFile
		case hasKey("lineage"):
			return stateDocument
		default:
			return otherInput
		}
	}

	return planDocument
}

// remedyForPlan says what to do if a file of this kind was given as the plan.
func (k inputKind) remedyForPlan() string {
	if k == planLog {
		return "give it as the log (--from-log); are the two files swapped?"
	}

	return k.remedy(howToMakePlanJSON)
}

// remedyForLog says what to do if a file of this kind was given as the log.
func (k inputKind) remedyForLog() string {
	switch k {
	case planDocument:
		return "give it as the plan (--from-plan); are the two files swapped?"
	case planFile, encryptedFile:
		return `turn a plan file into JSON with "terraform show -json PLANFILE", ` +
			"and give that as the plan (--from-plan)"
	default:
		return k.remedy(howToMakeLog)
	}
}

func (k inputKind) remedy(howToMakeIt string) string {
	switch k {
	case stagePlan:
		return `give it to "tfsplit render" instead`
	case gzipFile:
		return "unpack it first"
	case binaryFile:
		return "save it as UTF-8, or " + howToMakeIt
	default:
		return howToMakeIt
	}
}
