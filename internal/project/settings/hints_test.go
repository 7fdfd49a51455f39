package settings

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"tfsplit/splitter"
)

func TestHints(t *testing.T) {
	refs := func(line int, addresses ...string) (all []Address) {
		for _, address := range addresses {
			all = append(all, ref(t, address, line))
		}
		return all
	}
	const keyed, command = `a.b["x: #y"]`, "echo 'a: b' # c\nexit 0"
	for text, want := range map[string]Hints{
		"together: [a.b, c.d]": {Together: [][]Address{refs(1, "a.b", "c.d")}},
		"together:\n- [a.b, c.d]\n- [module.m]": {
			Together: [][]Address{refs(2, "a.b", "c.d"), refs(3, "module.m")},
		},
		"installed: {kinds: '*.a.io', namespaces: web}": {
			Installed: Installed{Kinds: []KindPattern{{Kind: "*", Group: "a.io"}}, Namespaces: []string{"web"}},
		},
		OrderHint([]string{keyed}, []string{"c.d"}): {Order: []Order{{First: refs(2, keyed), Then: refs(3, "c.d")}}},
		StepHint("no: 1", keyed, "c.d", splitter.StepUntil, command): {
			Order: []Order{{First: refs(3, keyed), Then: refs(4, "c.d"), Step: "no: 1"}},
			Steps: []Step{
				{
					Name:   "no: 1",
					Kind:   splitter.StepUntil,
					Text:   command,
					After:  refs(3, keyed),
					Before: refs(4, "c.d"),
					Line:   2,
				},
			},
		},
	} {
		got, err := load(t, FileName, text)
		if diff := cmp.Diff(&File{Hints: want}, got, targets); err != nil || diff != "" {
			t.Errorf("%s\n%v\n%s", text, err, diff)
		}
	}
}
