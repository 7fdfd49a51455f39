package session

import (
	"context"
	"slices"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/planjson"
)

// onlyRefreshFails reports whether a destroy plan can do without what it failed on.
// The engine refreshes by planning the whole configuration, which on a state
// that is half applied or half destroyed meets the barriers of the way up.
func (s *Session) onlyRefreshFails(ctx context.Context, errs []planjson.Diagnostic) (bool, error) {
	sourceGone := planjson.Causes{planjson.UnknownValue, planjson.MissingFile}.Include
	if len(errs) == 0 || planjson.Only(errs, sourceGone) {
		return len(errs) > 0, nil
	}
	// Of a configuration that does not load, the plan's own errors say enough.
	c, _ := s.request.Config()
	if c == nil {
		return false, nil
	}
	state, err := s.engine.State(ctx)
	if err != nil {
		return false, err
	}
	return planjson.Only(errs, func(d planjson.Diagnostic) bool { return sourceGone(d) || concernsNothingIn(state, c, d) }), nil
}

// concernsNothingIn reports whether an error is only about what does not exist.
// One that may come from a provider counts against all the provider's objects:
// with no refresh to stop it, an unconfigured provider would delete them
// wherever its defaults lead.
func concernsNothingIn(state []planjson.Object, c *config.Config, d planjson.Diagnostic) bool {
	var provider *config.Node
	switch node := c.ResourceNode(d.Address.Block()); {
	case d.Class.Cause == planjson.MissingKind, d.Class.Cause == planjson.MissingNamespace:
		return !d.Address.IsZero() && !slices.ContainsFunc(state, func(o planjson.Object) bool { return o.Address == d.Address })
	case node != nil:
		provider = node.Provider
	case d.Provider.Type != "":
		provider = c.Provider(d.Provider.Module, d.Provider.Type, d.Provider.Alias)
	}
	return provider != nil && !slices.ContainsFunc(state, func(o planjson.Object) bool {
		return o.Address.Resource.Mode == addrs.Managed && c.Provider(o.Provider.Module, o.Provider.Type, o.Provider.Alias) == provider
	})
}
