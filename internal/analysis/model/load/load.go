// Package load builds models. It does the I/O that package model does not, and corrects what a plan is known to get
// wrong.
//
// Start at [Loader.ForApply]. Each correction needs a model to find what to correct, so a plan that needs one is
// evaluated again afterwards. Most plans need none.
package load

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/kubernetes/helm"
	"tfsplit/internal/project"
	"tfsplit/internal/project/settings"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// Input is a root module and what is known about it.
type Input struct {
	Config   *config.Config
	Evidence eval.Evidence
	// State pulls the state before moves and refresh. It is nil if there is no backend to ask. It is called at most
	// once for each Loader, and only if an answer depends on it.
	State    func() ([]planjson.Object, error)
	Hints    settings.Hints
	Charts   *helm.Charts
	Commands project.Commands
	Scope    splitter.Scope
	// ProviderVersions holds the versions in the lock file, by provider type.
	ProviderVersions map[string]string
}

// Loader builds the models of one input. They share one copy of the state.
type Loader struct {
	input  model.Input
	reader *reader
}

// New returns a loader. Once ctx is cancelled, its models find every chart unreadable.
func New(ctx context.Context, input Input) *Loader {
	reader := newReader(ctx, input)

	return &Loader{
		reader: reader,
		input: model.Input{
			Config:           input.Config,
			Evidence:         input.Evidence,
			Hints:            input.Hints,
			Commands:         input.Commands,
			Scope:            input.Scope,
			ProviderVersions: input.ProviderVersions,
			Reader:           reader,
		},
	}
}

// StateError returns the error from pulling the state, if a model asked for it and that failed. The model then saw
// an empty state, so check this after the last question.
func (l *Loader) StateError() error { return l.reader.stateErr }

// AsPlanned returns the model of exactly what the plan said, without corrections.
func (l *Loader) AsPlanned() (*model.Model, error) { return model.New(l.input) }

// ForApply returns the model for the rules of an apply.
func (l *Loader) ForApply() (*model.Model, error) {
	input := l.input
	m, err := model.New(input)
	if err != nil || m.Plan() == nil {
		return m, err
	}

	corrections := []correction{
		addressErrors, discardStaleChanges, markLostWithServer, markLostWithReinstall, markGoneWithCRDs,
	}
	for _, correct := range corrections {
		if !correct(m, &input) {
			continue
		}

		m, err = model.New(input)
		if err != nil {
			return nil, err
		}
	}
	return m, nil
}

// correction updates the input that a model was built from, and reports whether it changed anything. It replaces
// the plan with a copy, and leaves the original as it is.
type correction func(m *model.Model, input *model.Input) bool

// ForDestroy returns the model for the rules of a destroy, from a destroy plan that succeeded. It shows each object
// as if it were about to be created with the values that it has, so that rules can find what supplies what.
func (l *Loader) ForDestroy() (*model.Model, error) {
	input := l.input
	input.Evidence.Run = asCreation(input.Evidence.Run)
	return model.New(input)
}

func asCreation(destroyPlan *planjson.Run) *planjson.Run {
	creation := *destroyPlan
	creation.Changes = nil
	creation.Prior = nil

	for _, change := range destroyPlan.Changes {
		if change.Address.Resource.Mode != addrs.Managed || change.Action == splitter.NoOp {
			continue
		}

		create := planjson.Change{Address: change.Address, Action: splitter.Create, After: change.Before}
		creation.Changes = append(creation.Changes, create)
	}

	for _, object := range destroyPlan.Prior {
		if object.Address.Resource.Mode == addrs.Data {
			creation.Prior = append(creation.Prior, object)
		}
	}
	return &creation
}

// WarmCharts renders the charts of the releases whose arguments the input determines, so that a later model finds
// them in the cache. It is meant to run while Terraform plans, and ignores errors, which that later model reports.
func (l *Loader) WarmCharts() {
	m, err := l.AsPlanned()
	if err != nil {
		return
	}

	// One core is left to Terraform, which the user is waiting for.
	l.reader.renderAll(m.PendingReleases(), max(1, runtime.GOMAXPROCS(0)-1))
}

// CheckHints returns an error for each address in .tfsplit.yaml that matches nothing. Ignoring such a hint silently
// would give wrong stages.
func CheckHints(m *model.Model) error {
	var errs []error
	for _, ref := range m.Hints().Addresses() {
		if matchesAnything(m, ref.Target) {
			continue
		}

		errs = append(errs, fmt.Errorf(
			"%s:%d: %s matches nothing in the configuration or the state: correct the address, or remove the entry",
			settings.FileName, ref.Line, ref.Target))
	}
	return errors.Join(errs...)
}

// matchesAnything accepts a block that has no instances here, because one file serves all environments.
func matchesAnything(m *model.Model, target addrs.Target) bool {
	modulePath := target.Module.Module()
	for _, module := range m.Config().Modules() {
		if module.Missing && module.Path.Contains(modulePath) {
			return true
		}
	}

	isBlock := m.Config().ResourceNode(addrs.Instance(target).Block()) != nil
	isModule := target.IsModule() && m.Config().Module(modulePath) != nil
	if (isBlock || isModule) && !model.HasKey(target) {
		return true
	}
	return len(m.Matching(target)) > 0
}
