package lists

import (
	"slices"
	"testing"
)

func TestListsAreWrittenAsInASentence(t *testing.T) {
	for _, test := range []struct{ got, want string }{
		{Join(nil, "and"), ""},
		{Join([]string{"a"}, "and"), "a"},
		{Join([]string{"a", "b", "c"}, "or"), "a, b or c"},
		{Summarize([]string{"a", "b", "c", "d"}, 2), "a, b and 2 more"},
		{Count(1, "stage"), "1 stage"},
		{Count(0, "stage"), "0 stages"},
	} {
		if test.got != test.want {
			t.Errorf("got %q, want %q", test.got, test.want)
		}
	}
}

func TestSortedSetLeavesItsArgumentAlone(t *testing.T) {
	items := []string{"b", "a", "b"}

	if got := SortedSet(items); !slices.Equal(got, []string{"a", "b"}) {
		t.Errorf("got %q", got)
	}
	if !slices.Equal(items, []string{"b", "a", "b"}) {
		t.Errorf("the argument became %q", items)
	}
}
