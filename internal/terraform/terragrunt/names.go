package terragrunt

import (
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"tfsplit/internal/terraform/config"
)

var moduleFile = regexp.MustCompile(`[\pL\pN_./-]+\.(tf|tofu)(\.json)?\b`)

// SourceNames names the files in a text as the source has them, relative to the
// unit, where the engine names its copies. A remote source's keep their names.
func (u *Unit) SourceNames(text string) string {
	source := u.localSource()
	text = strings.ReplaceAll(text, u.WorkDir+string(filepath.Separator), "")
	text = strings.ReplaceAll(text, u.WorkDir, source)
	return moduleFile.ReplaceAllStringFunc(text, func(file string) string {
		// A file of the unit's own replaces the source's.
		original := path.Join(source, file)
		if filepath.IsLocal(file) && exists(filepath.Join(u.dir, file)) || !exists(filepath.Join(u.dir, original)) {
			return file
		}
		return original
	})
}

// localSource returns the module's folder relative to the unit, or else the unit.
func (u *Unit) localSource() string {
	dir := config.Resolve(u.dir, u.source)
	if relative, err := filepath.Rel(u.dir, dir); err == nil && exists(dir) {
		return filepath.ToSlash(relative)
	}
	return "."
}
