package cli

import (
	"strings"

	"tfsplit/internal/project"
)

// splitVariables keeps the user's order. terraform-exec puts every -var-file
// before every -var, so all up to the last file go ahead of its arguments, as
// words, and only the values after that go through it.
func splitVariables(variables []project.Variable) (words, assignments []string) {
	ahead := len(variables)
	for ahead > 0 && variables[ahead-1].File == "" {
		ahead--
	}
	for _, v := range variables[ahead:] {
		assignments = append(assignments, v.Name+"="+v.Value)
	}
	return variableWords(variables[:ahead]), assignments
}

func variableWords(variables []project.Variable) []string {
	var words []string
	for _, v := range variables {
		if v.File != "" {
			words = append(words, "-var-file="+v.File)
		} else {
			words = append(words, "-var="+v.Name+"="+v.Value)
		}
	}
	return words
}

// joinWords writes words as the engine reads a TF_CLI_ARGS variable.
func joinWords(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'"
	}
	return strings.Join(quoted, " ")
}

// staticWords are the variables for a command that only loads the
// configuration. Module sources can use them, and so can OpenTofu's backend
// and state encryption.
func (e *Engine) staticWords() []string {
	if e.has(VariablesToLoad) {
		return variableWords(e.root.Args.Variables)
	}
	return nil
}

// targetFile moves a long list of targets from the request to a file, where the
// engine takes one. It returns the words that name the file.
func (e *Engine) targetFile(req *Request) ([]string, error) {
	list := strings.Join(req.Targets, "\n")
	if len(list) <= LongTargets || !e.has(TargetFile) {
		return nil, nil
	}
	req.Targets = nil
	path, err := e.writePrivate(".targets", list+"\n", 0o600)
	return []string{"-target-file=" + path}, err
}
