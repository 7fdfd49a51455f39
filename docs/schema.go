// Package docs embeds the files of the manual that the program also reads, so that the
// published file is the only copy.
package docs

import _ "embed" // This import enables go:embed.

// StagePlanSchema is the JSON Schema of a stage plan.
//
//go:embed stage-plan.schema.json
var StagePlanSchema string
