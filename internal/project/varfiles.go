package project

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"

	"tfsplit/internal/terraform/config"
)

// checkVariableFiles refuses the encodings of Windows editors that the engine
// takes for a run of syntax errors. Converting a copy would not do: generated
// files give the engine the file itself.
func checkVariableFiles(dir string, variables []Variable) error {
	files := config.AutomaticVarFiles(dir)
	for _, v := range variables {
		if v.File != "" {
			files = append(files, v.File)
		}
	}
	for _, file := range files {
		path := config.Resolve(dir, file)
		switch head := firstBytes(path); {
		case bytes.HasPrefix(head, []byte("\xff\xfe")), bytes.HasPrefix(head, []byte("\xfe\xff")):
			return fmt.Errorf("%s is UTF-16, which the engine cannot read\nSave it as UTF-8 without a byte-order mark", path)
		case bytes.Equal(head, []byte("\xef\xbb\xbf")) && strings.HasSuffix(file, ".json"):
			return fmt.Errorf("%s starts with a byte-order mark, which the engine cannot read in JSON\nSave it as UTF-8 without one", path)
		}
	}
	return nil
}

// firstBytes leaves what cannot be read for the engine to report, and takes nothing from a pipe.
func firstBytes(path string) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 3))
	return head
}
