package settings

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"tfsplit/splitter"
)

// parse reads the text of the file at path. Its error is always an *Error.
func parse(path string, source []byte) (*File, error) {
	root, err := parseYAML(source)
	if err != nil {
		return nil, completeError(err, path, root)
	}
	if root == nil {
		return &File{}, nil
	}

	file, err := decodeFile(root, source)
	if err != nil {
		return nil, completeError(err, path, root)
	}

	return file, nil
}

// completeError adds the path, and the name of the node that the error is about.
func completeError(err error, path string, root *yaml.Node) *Error {
	if nodeErr, ok := errors.AsType[*nodeError](err); ok {
		name := findName(root, "the file", nodeErr.node)

		return &Error{Path: path, Line: nodeErr.line, Message: nodeErr.message(name)}
	}

	if lineErr, ok := errors.AsType[*Error](err); ok {
		return &Error{Path: path, Line: lineErr.Line, Message: lineErr.Message}
	}

	return &Error{Path: path, Message: libraryMessage(err)}
}

func decodeFile(root *yaml.Node, source []byte) (*File, error) {
	if err := checkVersion(root); err != nil {
		return nil, err
	}
	if err := checkTree(root, source); err != nil {
		return nil, err
	}

	for key := range pairsOf(root) {
		if slices.Contains(keysOf[defaultsYAML](), key.Value) {
			return nil, errorAtLine(key.Line, "%q belongs under defaults", key.Value)
		}
	}

	// Only a Decoder can check for unknown keys, so the text is read again. Any
	// document but the one at root is empty, and changes nothing.
	decoder := yaml.NewDecoder(bytes.NewReader(source))
	decoder.KnownFields(true)

	var file mapping[fileYAML]
	for {
		err := decoder.Decode(&file)
		if errors.Is(err, io.EOF) {
			return file.fields.convert()
		}
		if err != nil {
			return nil, err
		}
	}
}

// checkVersion comes before all other checks, because a newer file may have any keys.
func checkVersion(root *yaml.Node) error {
	for key, value := range pairsOf(root) {
		if key.Value != "version" {
			continue
		}

		var version positiveInt
		if err := value.Decode(&version); err != nil {
			return err
		}

		if version > Version {
			return errorAtLine(value.Line,
				"the file has version %d, and this tfsplit reads up to version %d: upgrade tfsplit", version, Version)
		}
	}

	return nil
}

type fileYAML struct {
	Version      positiveInt                          `yaml:"version"`
	Supplies     list[mapping[supplyYAML]]            `yaml:"supplies"`
	Order        list[mapping[orderYAML]]             `yaml:"order"`
	Together     togetherYAML                         `yaml:"together"`
	Installed    mapping[installedYAML]               `yaml:"installed"`
	Steps        list[mapping[stepYAML]]              `yaml:"steps"`
	Policy       list[policyCommand]                  `yaml:"policy"`
	Defaults     mapping[defaultsYAML]                `yaml:"defaults"`
	GitLab       mapping[gitLabYAML]                  `yaml:"gitlab"`
	Environments orderedMap[mapping[environmentYAML]] `yaml:"environments"`
}

func (f fileYAML) convert() (*File, error) {
	hints, err := f.convertHints()
	if err != nil {
		return nil, err
	}

	file := &File{Hints: hints, Defaults: f.Defaults.fields.convert(), GitLab: f.GitLab.fields.convert()}
	file.Policy = convertStrings[string](f.Policy)

	for _, name := range f.Environments.keys {
		environment, err := f.Environments.values[name.Value].fields.convert(name, file.Environments)
		if err != nil {
			return nil, err
		}
		file.Environments = append(file.Environments, environment)
	}

	return file, nil
}

type defaultsYAML struct {
	Scope         scopeName              `yaml:"scope"`
	Terraform     text                   `yaml:"terraform"`
	VarFiles      list[text]             `yaml:"var_files"`
	BackendConfig list[backendArguments] `yaml:"backend_config"`
	Parallelism   positiveInt            `yaml:"parallelism"`
	LockTimeout   duration               `yaml:"lock_timeout"`
	WaitTimeout   duration               `yaml:"wait_timeout"`
	Allow         list[checkName]        `yaml:"allow"`
	MaxStages     positiveInt            `yaml:"max_stages"`
}

func (d defaultsYAML) convert() Defaults {
	return Defaults{
		Scope:         splitter.Scope(d.Scope),
		Terraform:     string(d.Terraform),
		VarFiles:      convertStrings[string](d.VarFiles),
		BackendConfig: slices.Concat(d.BackendConfig...),
		Parallelism:   int(d.Parallelism),
		LockTimeout:   string(d.LockTimeout),
		WaitTimeout:   d.WaitTimeout.parsed(),
		Allow:         convertStrings[splitter.CheckName](d.Allow),
		MaxStages:     int(d.MaxStages),
	}
}

type scopeName string

func (s *scopeName) UnmarshalYAML(node *yaml.Node) error {
	name, err := oneOf(node, splitter.Safe, splitter.Minimal, splitter.Eager)
	*s = scopeName(name)

	return err
}

type checkName string

func (c *checkName) UnmarshalYAML(node *yaml.Node) error {
	name, err := oneOf(node, splitter.CheckNames()...)
	*c = checkName(name)

	return err
}

// backendArguments is one entry of backend_config. It is a file, KEY=VALUE, or
// a mapping, in which each "KEY: VALUE" stands for KEY=VALUE.
type backendArguments []string

func (b *backendArguments) UnmarshalYAML(unmarshal unmarshalFunc) error {
	node := currentNode(unmarshal)
	if node.Kind != yaml.MappingNode {
		argument, err := scalarText(node)
		*b = backendArguments{argument}

		return err
	}

	var arguments orderedMap[text]
	if err := unmarshal(&arguments); err != nil {
		return err
	}

	for _, key := range arguments.keys {
		value := arguments.values[key.Value]
		if value == "" {
			return errorAtLine(key.Line, "%s is empty", key.Value)
		}
		*b = append(*b, key.Value+"="+string(value))
	}

	return nil
}

type environmentYAML struct {
	Workspace     text                   `yaml:"workspace"`
	VarFiles      list[text]             `yaml:"var_files"`
	BackendConfig list[backendArguments] `yaml:"backend_config"`
	After         list[text]             `yaml:"after"`
}

// environmentName matches names that are safe in a job's name, in a file's name and in a shell.
var environmentName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,62}$`)

func (e environmentYAML) convert(name *yaml.Node, earlier []Environment) (Environment, error) {
	if !environmentName.MatchString(name.Value) {
		return Environment{}, errorAtLine(name.Line, `%q cannot name an environment: `+
			`use up to 63 letters, digits, ".", "_" and "-", and start with a letter or digit`, name.Value)
	}

	// An environment can wait only for earlier ones, so there is never a cycle.
	after := convertStrings[string](e.After)
	for _, awaited := range after {
		if !slices.ContainsFunc(earlier, func(other Environment) bool { return other.Name == awaited }) {
			return Environment{}, errorAtLine(name.Line,
				"%s comes after %q, which must be an environment that is declared above it", name.Value, awaited)
		}
	}

	return Environment{
		Name:          name.Value,
		After:         after,
		Workspace:     string(e.Workspace),
		VarFiles:      convertStrings[string](e.VarFiles),
		BackendConfig: slices.Concat(e.BackendConfig...),
	}, nil
}

type gitLabYAML struct {
	Image   text           `yaml:"image"`
	Extends list[text]     `yaml:"extends"`
	Include list[includes] `yaml:"include"`
}

func (g gitLabYAML) convert() splitter.Pipeline {
	return splitter.Pipeline{
		Image:   string(g.Image),
		Extends: convertStrings[string](g.Extends),
		Include: slices.Concat(g.Include...),
	}
}

// includes is one entry of include, in one of GitLab's own forms: a path, a URL
// or a mapping. It gives several includes if it lists several files of a project.
type includes []splitter.Include

func (i *includes) UnmarshalYAML(unmarshal unmarshalFunc) error {
	node := currentNode(unmarshal)

	if node.Kind == yaml.MappingNode {
		var entry mapping[includeYAML]
		if err := unmarshal(&entry); err != nil {
			return err
		}

		converted, err := entry.fields.convert(entry.line)
		*i = converted

		return err
	}

	location, err := scalarText(node)
	if strings.HasPrefix(location, "https://") || strings.HasPrefix(location, "http://") {
		*i = includes{{Remote: location}}
	} else {
		*i = includes{{Local: location}}
	}

	return err
}

type includeYAML struct {
	Local     text       `yaml:"local"`
	Project   text       `yaml:"project"`
	Remote    text       `yaml:"remote"`
	Template  text       `yaml:"template"`
	Component text       `yaml:"component"`
	Ref       text       `yaml:"ref"`
	File      list[text] `yaml:"file"`
}

func (i includeYAML) convert(line int) (includes, error) {
	sources := 0
	for _, source := range []text{i.Local, i.Project, i.Remote, i.Template, i.Component} {
		if source != "" {
			sources++
		}
	}

	switch {
	case sources != 1:
		return nil, errorAtLine(line, "an include needs exactly one of local, project, remote, template and component")
	case i.Project == "" && (len(i.File) > 0 || i.Ref != ""):
		return nil, errorAtLine(line, `an include with "file" or "ref" also needs "project"`)
	case i.Project != "" && len(i.File) == 0:
		return nil, errorAtLine(line, `an include with "project" also needs "file"`)
	}

	if i.Project == "" {
		return includes{{
			Local:     string(i.Local),
			Remote:    string(i.Remote),
			Template:  string(i.Template),
			Component: string(i.Component),
		}}, nil
	}

	var files includes
	for _, file := range i.File {
		files = append(files, splitter.Include{Project: string(i.Project), Ref: string(i.Ref), File: string(file)})
	}

	return files, nil
}
