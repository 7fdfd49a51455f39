package cli

import (
	"bytes"
	"context"

	"tfsplit/planjson"
)

// PullState returns the state file as the backend holds it. It is asked for once between applies.
func (e *Engine) PullState(ctx context.Context) ([]byte, error) {
	if e.state != nil {
		return e.state, nil
	}
	err := e.call(ctx, invocation{verb: "state_pull", words: e.staticWords()}, func(ctx context.Context) error {
		text, err := e.tf.StatePull(ctx)
		if err == nil {
			e.state = append([]byte{}, e.document(text)...)
		}
		return err
	})
	return e.state, err
}

// State returns the objects of PullState.
func (e *Engine) State(ctx context.Context) ([]planjson.Object, error) {
	state, err := e.PullState(ctx)
	if err != nil {
		return nil, err
	}
	return planjson.ReadState(bytes.NewReader(state))
}
