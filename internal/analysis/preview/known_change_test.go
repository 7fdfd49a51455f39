package preview

import (
	"encoding/json"
	"testing"

	"tfsplit/planjson"
)

func TestHasKnownChange(t *testing.T) {
	for change, want := range map[string]bool{
		`{"Before": {"a": "x"}, "After": {"a": "x"}}`:                                                             false,
		`{"Before": {"a": "x"}, "AfterUnknown": {"a": true}}`:                                                     false,
		`{"Before": {"a": "", "b": [], "c": false}, "After": {}}`:                                                 false,
		`{"Before": {"a": [{"b": 1, "c": 2}]}, "After": {"a": [{"b": 1}]}, "AfterUnknown": {"a": [{"c": true}]}}`: false,
		`{"Before": {"a": [{"b": 1, "c": 2}]}, "After": {"a": [{"b": 3}]}, "AfterUnknown": {"a": [{"c": true}]}}`: true,
		`{"Before": {"a": "x"}, "After": {}}`:                                                                     true,
		`{"Before": {"a": null}, "After": {"a": "x"}}`:                                                            true,
		`{"Before": {"a": {"b": "x"}}, "After": {"a": {}}}`:                                                       true,
		`{"Before": {"a": {"b": "x"}}, "After": {"a": "x"}}`:                                                      true,
		`{"Before": {"a": ["x"]}, "After": {"a": ["x", "y"]}}`:                                                    true,
		`{"Before": {"a": "x"}, "After": {"a": "x"}, "AfterSensitive": {"a": true}}`:                              true,
	} {
		var decoded planjson.Change
		check(t, json.Unmarshal([]byte(change), &decoded))

		if got := hasKnownChange(decoded); got != want {
			t.Errorf("%s: got %t", change, got)
		}
	}
}
