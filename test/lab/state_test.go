package lab

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestChangedNamesWhatWasCreatedReplacedOrDeleted(t *testing.T) {
	before, err := ParseState([]byte(`{"resources": [
		{"mode": "managed", "type": "a", "name": "kept", "instances": [{"attributes": {"id": "1"}}]},
		{"mode": "managed", "type": "a", "name": "replaced",
			"instances": [{"index_key": 0, "attributes": {"id": "2"}}]},
		{"mode": "managed", "type": "a", "name": "deleted", "instances": [{"attributes": {}}]}]}`))
	if err != nil {
		t.Fatal(err)
	}

	after, err := ParseState([]byte(`{"resources": [
		{"mode": "managed", "type": "a", "name": "kept", "instances": [{"attributes": {"id": "1"}}]},
		{"mode": "managed", "type": "a", "name": "replaced",
			"instances": [{"index_key": 0, "attributes": {"id": "3"}}]},
		{"mode": "data", "type": "a", "name": "read", "instances": [{"attributes": {"id": "4"}}]},
		{"mode": "managed", "module": "module.m", "type": "a", "name": "new",
			"instances": [{"index_key": "\"\u00e9", "attributes": {}}]}]}`))
	if err != nil {
		t.Fatal(err)
	}

	want := []string{"a.deleted", "a.replaced[0]", `module.m.a.new["\"é"]`}
	if diff := cmp.Diff(want, after.Changed(before)); diff != "" {
		t.Error(diff)
	}
}
