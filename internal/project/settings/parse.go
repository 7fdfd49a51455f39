package settings

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"tfsplit/splitter"
)

func parse(path string, text []byte) (*File, error) {
	root, err := parseYAML(path, text)
	if err != nil {
		return nil, err
	}
	file := &File{}
	if root == nil {
		return file, nil
	}
	r := &reader{path: path, lines: strings.Split(strings.TrimPrefix(string(text), "\ufeff"), "\n")}
	top := value{root, "the file"}
	// A newer file may have any keys, so its version is looked at first.
	r.entries(top, func(key, v value) {
		if key.name == "version" && r.positive(v) > Version {
			r.fail(v, "the file is of version %s, and this tfsplit reads up to version %d: upgrade tfsplit", r.text(v), Version)
		}
	})
	r.entries(top, func(key, _ value) {
		if r.defaultFields(&Defaults{})[key.name] != nil {
			r.fail(key, "%q belongs under defaults", key.name)
		}
	})
	r.mapping(top, fields{
		"version": func(value) {},
		"supplies": func(v value) {
			r.list(v, func(v value) { file.Hints.Supplies = append(file.Hints.Supplies, r.supply(v)) })
		},
		"order": func(v value) {
			r.list(v, func(v value) { file.Hints.Order = append(file.Hints.Order, r.order(v)) })
		},
		"together":  func(v value) { file.Hints.Together = r.together(v) },
		"installed": func(v value) { file.Hints.Installed = r.installed(v) },
		"steps":     func(v value) { r.steps(v, &file.Hints) },
		"defaults":  func(v value) { r.mapping(v, r.defaultFields(&file.Defaults)) },
		"gitlab":    func(v value) { file.GitLab = r.pipeline(v) },
		"environments": func(v value) {
			r.entries(v, func(name, v value) { file.Environments = append(file.Environments, r.environment(name, v)) })
		},
	})
	if r.err != nil {
		return nil, r.err
	}
	return file, nil
}

func (r *reader) defaultFields(d *Defaults) fields {
	return fields{
		"scope":          func(v value) { d.Scope = oneOf(r, v, splitter.Safe, splitter.Minimal, splitter.Eager) },
		"terraform":      func(v value) { d.Terraform = r.text(v) },
		"var_files":      func(v value) { d.VarFiles = r.texts(v) },
		"backend_config": func(v value) { d.BackendConfig = r.backendConfig(v) },
		"parallelism":    func(v value) { d.Parallelism = r.positive(v) },
		"max_stages":     func(v value) { d.MaxStages = r.positive(v) },
		"wait_timeout":   func(v value) { d.WaitTimeout = new(r.duration(v)) },
		"lock_timeout": func(v value) {
			r.duration(v)
			d.LockTimeout = r.text(v)
		},
		"allow": func(v value) {
			r.list(v, func(v value) { d.Allow = append(d.Allow, oneOf(r, v, splitter.CheckNames()...)) })
		},
	}
}

// environmentName is safe in a job's name, a file's name and a shell.
var environmentName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,62}$`)

func (r *reader) environment(name, v value) Environment {
	e := Environment{Name: name.name}
	if !environmentName.MatchString(e.Name) {
		r.fail(name, `%q cannot name an environment: use up to 63 letters, digits, ".", "_" and "-", and start with a letter or digit`, e.Name)
	}
	r.mapping(value{v.Node, "environment " + e.Name}, fields{
		"workspace":      func(v value) { e.Workspace = r.text(v) },
		"var_files":      func(v value) { e.VarFiles = r.texts(v) },
		"backend_config": func(v value) { e.BackendConfig = r.backendConfig(v) },
	})
	return e
}

// backendConfig takes "KEY: VALUE" for KEY=VALUE.
func (r *reader) backendConfig(v value) []string {
	var arguments []string
	r.list(v, func(v value) {
		if resolved, _ := r.visit(v); resolved.Kind != yaml.MappingNode {
			arguments = append(arguments, r.text(v))
			return
		}
		r.entries(v, func(key, v value) { arguments = append(arguments, key.name+"="+r.text(v)) })
	})
	return arguments
}

func (r *reader) pipeline(v value) splitter.Pipeline {
	var p splitter.Pipeline
	r.mapping(v, fields{
		"image":   func(v value) { p.Image = r.text(v) },
		"extends": func(v value) { p.Extends = r.texts(v) },
		"include": func(v value) { r.list(v, func(v value) { p.Include = append(p.Include, r.include(v)...) }) },
	})
	return p
}

// include takes GitLab's own forms: a path, a URL, or a mapping. A project may list several files.
func (r *reader) include(v value) []splitter.Include {
	if resolved, _ := r.visit(v); resolved.Kind != yaml.MappingNode {
		text := r.text(v)
		if strings.HasPrefix(text, "https://") || strings.HasPrefix(text, "http://") {
			return []splitter.Include{{Remote: text}}
		}
		return []splitter.Include{{Local: text}}
	}
	var (
		include splitter.Include
		files   []string
		sources int
	)
	source := func(into *string) func(value) {
		return func(v value) { *into, sources = r.text(v), sources+1 }
	}
	r.mapping(v, fields{
		"local": source(&include.Local), "project": source(&include.Project), "remote": source(&include.Remote),
		"template": source(&include.Template), "component": source(&include.Component),
		"ref":  func(v value) { include.Ref = r.text(v) },
		"file": func(v value) { files = r.texts(v) },
	})
	switch {
	case sources != 1:
		r.fail(v, "an include needs exactly one of local, project, remote, template and component")
	case include.Project == "" && (files != nil || include.Ref != ""):
		r.fail(v, "file and ref go only with project")
	case include.Project == "":
		return []splitter.Include{include}
	case files == nil:
		r.fail(v, "an include with project needs file")
	}
	includes := make([]splitter.Include, len(files))
	for i, file := range files {
		includes[i] = include
		includes[i].File = file
	}
	return includes
}

func (r *reader) positive(v value) int {
	n, err := strconv.ParseUint(r.text(v), 10, 31)
	if err != nil || n == 0 {
		v, _ = r.visit(v)
		r.mismatch(v, "a whole number from 1 up")
	}
	return int(n)
}

func (r *reader) duration(v value) time.Duration {
	d, err := time.ParseDuration(r.text(v))
	if err != nil || d < 0 {
		v, _ = r.visit(v)
		r.mismatch(v, "a duration with its unit, such as 90s or 5m")
	}
	return d
}
