package difftest

import (
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// sample reaches the first seed that only tfsplit apply can finish.
const sample = 333

func TestSeedDecidesAll(t *testing.T) {
	seen := map[string]uint64{}
	for seed := uint64(1); seed <= 50; seed++ {
		revisions := Generate(seed)
		if diff := cmp.Diff(revisions, Generate(seed)); diff != "" {
			t.Fatalf("seed %d gives two results:\n%s", seed, diff)
		}
		if other, ok := seen[revisions[0]["main.tf"]]; ok {
			t.Errorf("seeds %d and %d are the same", other, seed)
		}
		seen[revisions[0]["main.tf"]] = seed
	}
}

// Declared before use is what makes the order of the blocks a staging.
func TestBlocksParseAndReferOnlyBackwards(t *testing.T) {
	if testing.Short() {
		t.Skip("it generates many seeds")
	}

	for seed := uint64(1); seed <= sample; seed++ {
		for i, files := range Generate(seed) {
			for name, text := range files {
				if path.Base(name) != "main.tf" {
					continue
				}
				file, diags := hclsyntax.ParseConfig([]byte(text), name, hcl.InitialPos)
				if diags.HasErrors() {
					t.Fatalf("seed %d, revision %d: %v\n%s", seed, i+1, diags, text)
				}
				if undeclared := firstUndeclared(file.Body.(*hclsyntax.Body), text); undeclared != "" {
					t.Fatalf("seed %d, revision %d, %s: %s is used before it is declared\n%s", seed, i+1, name, undeclared, text)
				}
			}
		}
	}
}

var reference = regexp.MustCompile(`\b(?:var|local|module|terraform_data|null_resource|random_id|time_offset|local_file|terraform_remote_state)\.(\w+)`)

func firstUndeclared(body *hclsyntax.Body, text string) string {
	declared := map[string]bool{}
	for _, b := range body.Blocks {
		if b.Type == "moved" || b.Type == "removed" || b.Type == "import" {
			continue
		}
		for _, match := range reference.FindAllStringSubmatch(text[b.Range().Start.Byte:b.Range().End.Byte], -1) {
			if !declared[match[1]] {
				return match[0]
			}
		}
		if b.Type != "locals" {
			declared[b.Labels[len(b.Labels)-1]] = true
			continue
		}
		for name := range b.Body.Attributes {
			declared[name] = true
		}
	}
	return ""
}

func TestFeaturesOccur(t *testing.T) {
	features := map[string]string{
		"nested module":          `source += "\.\./`,
		"counted module":         `source .*\n +count `,
		"module over ids":        `source .*\n +for_each .*\.id`,
		"module with depends_on": `module "\w+" \{\n(  .*\n)*  depends_on`,
		"deferred data source":   `defaults .*\n +depends_on`,
		"for_each over ids":      `for_each .*\.id`,
		"for_each over outputs":  `for_each .*\.output`,
		"for_each over inputs":   `for_each .*\.input`,
		"for_each over data":     `for_each .*data\.`,
		"for_each over a module": `for_each .*module\.`,
		"for_each over a block":  `for_each += terraform_data\.\w+\n`,
		"conditional count":      `count .*\? 1 : 0`,
		"splat":                  `\[\*\]`,
		"filter":                 `for .* if `,
		"optional attribute":     `optional\(`,
		"triggers_replace":       `triggers_replace`,
		"replace_triggered_by":   `replace_triggered_by`,
		"create_before_destroy":  `create_before_destroy`,
		"ignore_changes":         `ignore_changes`,
		"moved resource":         `to += terraform_data\.\w+_renamed`,
		"moved module":           `to += module\.`,
		"removed block":          `removed \{`,
		"import":                 `import \{`,
		"action":                 `action_trigger`,
		"override":               `"overridden"`,
		"provisioner":            `local-exec`,
		"failing precondition":   `condition .* == "never"`,
		"postcondition":          `postcondition`,
		"prevent_destroy":        `prevent_destroy`,
		"sensitive argument":     `secret = var\.secret`,
		"sensitive key":          `for_each .*var\.secret`,
		"replaced by every plan": `triggers_replace += uuid\(\)`,
		"shared uuid":            `echo \$\{local\.shared`,
		"shared ephemeral value": `echo \$\{ephemeral\.`,
		"null_resource":          `for_each .*null_resource`,
		"random_id":              `for_each .*random_id`,
		"time_offset":            `for_each .*time_offset`,
		"local_file":             `for_each .*local_file`,
		"moved into a key":       `to += .*\["a"\]`,
	}
	for _, function := range strings.Fields("merge lookup try keys values length element concat flatten zipmap coalesce one") {
		features[function] = `\b` + function + `\(`
	}
	var all strings.Builder
	for seed := uint64(1); seed <= sample; seed++ {
		for _, text := range Generate(seed)[1] {
			all.WriteString(text)
		}
	}
	for name, pattern := range features {
		if !regexp.MustCompile(pattern).MatchString(all.String()) {
			t.Errorf("no %s in %d seeds", name, sample)
		}
	}
}

func TestSecondRevisionAddsAndRemoves(t *testing.T) {
	var added, removed, calledTwice int
	for seed := uint64(1); seed <= sample; seed++ {
		revisions := Generate(seed)
		first, second := revisions[0]["main.tf"], revisions[1]["main.tf"]
		switch growth := strings.Count(second, `resource "`) - strings.Count(first, `resource "`); {
		case growth > 0:
			added++
		case growth < 0:
			removed++
		}
		for name := range revisions[0] {
			if strings.Count(first, `"./`+path.Dir(name)+`"`) > 1 {
				calledTwice++
			}
		}
	}
	if min(added, removed, calledTwice) < sample/20 {
		t.Errorf("of %d seeds %d add a resource, %d remove one and %d call a source twice", sample, added, removed, calledTwice)
	}
}
