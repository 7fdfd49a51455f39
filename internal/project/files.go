package project

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tfsplit/internal/project/settings"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/terragrunt"
)

// Settings checks that a directory is a root module, and reads its .tfsplit.yaml.
func Settings(dir string) (*settings.File, error) {
	if err := checkRootModule(dir); err != nil {
		return nil, err
	}

	return settings.Load(dir)
}

// checkRootModule fails unless a directory holds a Terraform configuration or is a Terragrunt unit.
func checkRootModule(dir string) error {
	const advice = "Run tfsplit in a root module, or name its directory. " +
		"For the Terragrunt units below a directory, add --all"

	info, err := os.Stat(dir)
	if err != nil {
		return fmt.Errorf("no configuration: %w\n%s", err, advice)
	}
	if !info.IsDir() {
		return fmt.Errorf("no configuration: %s is a file, not a directory\n"+
			"Name the directory of a root module. To run a saved stage plan, use `tfsplit apply --stages FILE`", dir)
	}

	entries, err := os.ReadDir(dir)
	if err != nil {
		return fmt.Errorf("cannot read the configuration: %w", err)
	}
	if !slices.ContainsFunc(entries, isConfigFile) && !terragrunt.IsUnit(dir) {
		return fmt.Errorf("no configuration: %s has no .tf or .tofu files\n%s", describeDir(dir), advice)
	}

	return nil
}

// isConfigFile reports whether Terraform or OpenTofu would load a file.
func isConfigFile(entry os.DirEntry) bool {
	if entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
		return false
	}

	extension := filepath.Ext(strings.TrimSuffix(entry.Name(), ".json"))

	return extension == ".tf" || extension == ".tofu"
}

// describeDir names a directory in a sentence.
func describeDir(dir string) string {
	if filepath.Clean(dir) == "." {
		return "the working directory"
	}

	return dir
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// BackendSetting splits an argument of -backend-config that has the form NAME=VALUE. Any other names a file.
func BackendSetting(argument string) (name, value string, isSetting bool) {
	name, value, isSetting = strings.Cut(argument, "=")
	return strings.TrimSpace(name), value, isSetting
}

// locateFiles returns the options with each file relative to the root module, where Terraform runs.
func locateFiles(options Options) (Options, error) {
	var err error

	options.Variables = slices.Clone(options.Variables)
	for i, variable := range options.Variables {
		if variable.File == "" {
			continue
		}

		options.Variables[i].File, err = locateFile(options.Dir, "--var-file", variable.File)
		if err != nil {
			return Options{}, err
		}
	}

	options.BackendConfig = slices.Clone(options.BackendConfig)
	for i, argument := range options.BackendConfig {
		if _, _, isSetting := BackendSetting(argument); isSetting {
			continue
		}

		options.BackendConfig[i], err = locateFile(options.Dir, "--backend-config", argument)
		if err != nil {
			return Options{}, err
		}
	}

	return options, nil
}

// locateFile looks for a file in dir first, as Terraform's -chdir does, and then in the working directory.
func locateFile(dir, flag, file string) (string, error) {
	// The path is not cleaned, so that from a directory that is a link, ".." leads where it does for Terraform.
	if !filepath.IsAbs(file) && exists(dir+string(filepath.Separator)+file) {
		return file, nil
	}

	info, err := os.Stat(file)
	if err != nil {
		return "", fmt.Errorf("%s: %w\nName a file relative to the root module, or to the working directory", flag, err)
	}
	if !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s: %s is not a regular file\n"+
			"Each stage reads it again, so it cannot be a pipe. For secrets, use TF_VAR_ variables", flag, file)
	}

	if filepath.IsAbs(file) {
		return file, nil
	}

	rootModule, err := PhysicalPath(dir)
	if err != nil {
		return "", err
	}

	workingDir, err := PhysicalPath(".")
	if err != nil {
		return "", err
	}

	return filepath.Rel(rootModule, filepath.Join(workingDir, file))
}

// PhysicalPath returns the absolute path of a directory, with no link in it.
func PhysicalPath(dir string) (string, error) {
	// Links are resolved first, because making a path absolute cleans it, and ".." does not undo a link.
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil || filepath.IsAbs(dir) {
		return dir, err
	}

	workingDir, err := os.Getwd()
	if err != nil {
		return "", err
	}

	workingDir, err = filepath.EvalSymlinks(workingDir)
	if err != nil {
		return "", err
	}

	return filepath.Join(workingDir, dir), nil
}

// checkVariableFiles refuses the encodings of Windows editors that Terraform takes for a run of syntax errors.
// Converting a copy would not do, because generated files give Terraform the file itself.
func checkVariableFiles(dir string, variables []Variable) error {
	files := config.AutomaticVarFiles(dir)
	for _, variable := range variables {
		if variable.File != "" {
			files = append(files, variable.File)
		}
	}

	for _, file := range files {
		path := config.ResolvePath(dir, file)
		mark := byteOrderMark(path)

		if bytes.HasPrefix(mark, []byte("\xff\xfe")) || bytes.HasPrefix(mark, []byte("\xfe\xff")) {
			return fmt.Errorf("%s is UTF-16, which Terraform cannot read\n"+
				"Save it as UTF-8 without a byte-order mark", path)
		}
		if bytes.Equal(mark, []byte("\xef\xbb\xbf")) && strings.HasSuffix(file, ".json") {
			return fmt.Errorf("%s starts with a byte-order mark, which Terraform cannot read in JSON\n"+
				"Save it as UTF-8 without one", path)
		}
	}

	return nil
}

// byteOrderMark returns the bytes of a file that could be such a mark. It takes nothing from a pipe, and leaves a
// file that cannot be read for Terraform to report.
func byteOrderMark(path string) []byte {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}

	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()

	mark, _ := io.ReadAll(io.LimitReader(file, 3))

	return mark
}
