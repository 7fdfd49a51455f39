package eval

// This file guesses the values that are unknown until the apply. Suppose that a network is new:
//
//	for_each = toset([try(terraform_data.network[0].id, "none")])
//
// The instance "none" in the state is Undecided, because the id could be anything. With a made-up id,
// the expression has a result, and that shows that the instance is likely to go.

import "tfsplit/splitter"

// Guess returns a forecast like this one, with the likely value in place of what the apply will tell:
//
//   - The output of a terraform_data is its input.
//   - An attribute of a new object is a string that no other value equals. Where it is really a list
//     or a number, an expression that needs one fails, and its result stays unknown unless try catches that.
//
// What an update or a deferred read returns stays unknown. A guess can be wrong, for example where an
// id is compared with a constant, so no stage may rest on it.
func (f *Forecast) Guess() *Forecast {
	if f.cache.guess == nil {
		f.cache.guess = f.variant(guessing)
	}

	return f.cache.guess
}

// guessedAttribute returns the likely value of a computed attribute, or nil if the outlook has none.
func (i *Instance) guessedAttribute(name string) *value {
	outlook := i.forecast.outlook
	if outlook != guessing && outlook != sampling {
		return nil
	}

	if i.isTerraformData() && name == "output" {
		if input := i.argument("input"); input != nil && !i.Node.IgnoresPartOf("input") {
			return input.replaceMarks(0)
		}
		return nil
	}
	if action := i.Action(); outlook == guessing && (action == splitter.Create || action == splitter.Replace) {
		return stringValue(i.Address.String() + "." + name)
	}

	return nil
}
