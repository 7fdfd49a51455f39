package eval

// This file guesses the values that are unknown until the apply. Suppose that a new tenant is added:
//
//	for_each = { for tenant in terraform_data.tenant : tenant.id => tenant }
//
// No key is known while one id is missing, so every existing instance is Undecided. With a made-up id
// for the new tenant, the expression has a result, and that shows which of the existing keys stay.

import "tfsplit/splitter"

// Guess returns a forecast like this one, with the likely value in place of what the apply will tell:
//
//   - The output of a terraform_data is its input.
//   - An attribute of a new object is a string that no other value equals.
//
// What an update or a deferred read returns stays unknown. A guess can be wrong, for example where an
// id is compared with a constant, so no stage may rest on it.
func (f *Forecast) Guess() *Forecast {
	if f.cache.guess == nil {
		f.cache.guess = f.variant(guessing)
	}

	return f.cache.guess
}

// guessedAttribute returns the likely value of a computed attribute, or nil if there is none.
func (i *Instance) guessedAttribute(name string) *value {
	if input := i.argument("input"); input != nil && i.isTerraformData() && name == "output" {
		return input.replaceMarks(0)
	}
	if action := i.Action(); action == splitter.Create || action == splitter.Replace {
		return stringValue(i.Address.String() + "." + name)
	}

	return nil
}
