package render

import (
	"bytes"

	"tfsplit/splitter"
)

func writeShell(out *bytes.Buffer, _ Options, plans []*splitter.Plan) error {
	return programTemplates().ExecuteTemplate(out, "script", newProgram(plans[0]))
}
