package session

import (
	"context"

	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/cli"
	"tfsplit/planjson"
)

// planAroundImports returns a more useful failed plan in place of one that says only that the targets of some imports
// do not exist. It returns any other plan as it is.
//
// OpenTofu says that of each import whose block it did not get through, and then drops the real errors and all that it
// had planned. A plan that excludes those blocks brings both back. The result keeps the errors about the imports, so
// it cannot be applied.
func (s *Session) planAroundImports(ctx context.Context, request cli.Request, plan *cli.Plan) (*cli.Plan, error) {
	isAboutImport := func(d planjson.Diagnostic) bool {
		return d.Class.Cause == planjson.MissingImportTarget && !d.Address.IsZero()
	}

	importErrors := plan.Run.Errors()
	if plan.Run.HasValues || !planjson.Only(importErrors, isAboutImport) {
		return plan, nil
	}
	if len(request.Targets) > 0 || request.Destroy || request.Text || !s.engine.CanExclude() {
		return plan, nil
	}
	plan.Discard()

	for _, importError := range importErrors {
		block := addrs.Instance{Module: importError.Address.Module, Resource: importError.Address.Resource}
		request.Exclude = append(request.Exclude, block.String())
	}
	request.Exclude = lists.Distinct(request.Exclude)
	request.Title = "Planning without the imports that failed"

	around, err := s.engine.Plan(ctx, request)
	if err != nil {
		return nil, err
	}

	// What is excluded is exactly what a failed plan skips.
	around.Run.Targeted = false
	around.Run.Diagnostics = append(around.Run.Diagnostics, importErrors...)

	return around, nil
}
