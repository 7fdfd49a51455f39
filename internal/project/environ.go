package project

import (
	"os"
	"strings"
)

// Environ holds environment variables by name.
type Environ map[string]string

// ProcessEnviron returns the environment of this process.
func ProcessEnviron() Environ {
	env := Environ{}
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); name != "" {
			env[name] = value
		}
	}
	return env
}

// Variables returns the values that TF_VAR_ gives, by the name of the variable.
func (env Environ) Variables() map[string]string {
	variables := map[string]string{}
	for name, value := range env {
		if name, ok := strings.CutPrefix(name, "TF_VAR_"); ok {
			variables[name] = value
		}
	}
	return variables
}

// List returns the variables as NAME=value.
func (env Environ) List() []string {
	list := make([]string, 0, len(env))
	for name, value := range env {
		list = append(list, name+"="+value)
	}
	return list
}
