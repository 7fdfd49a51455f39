package kubernetes

// This file finds the kinds that are typing mistakes, for the rule MissingCRDs.

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/agext/levenshtein"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/kubernetes"
	"tfsplit/internal/lists"
	"tfsplit/internal/project/settings"
)

const checkKindRemedy = "Correct the apiVersion or the kind. If they are right, list the kind under \"installed\" " +
	"or \"supplies\" in " + settings.FileName + "."

// minLongKindLength is the length from which two wrong letters still leave no doubt about the kind that was meant.
const minLongKindLength = 8

// isMisspelling reports whether two different kinds differ only in case, in one character, or in the order of two
// characters. A long name may also differ in two lowercase letters. Capitals tell real kinds apart: TCPRoute and
// TLSRoute both exist.
func isMisspelling(a, b kubernetes.GroupKind) bool {
	if a == b {
		return false
	}

	first := strings.ToLower(a.String())
	second := strings.ToLower(b.String())
	distance := levenshtein.Distance(first, second, nil)
	if distance != 2 {
		return distance < 2
	}
	if slices.Equal(sortedBytes(first), sortedBytes(second)) {
		return true
	}

	isLong := min(len(a.Kind), len(b.Kind)) >= minLongKindLength
	return isLong && a.Group == b.Group && withoutLowercase(a.Kind) == withoutLowercase(b.Kind)
}

func withoutLowercase(text string) string {
	return strings.Join(strings.FieldsFunc(text, unicode.IsLower), "")
}

func sortedBytes(text string) []byte { return slices.Sorted(slices.Values([]byte(text))) }

// similarCRD is a CRD whose kind is probably the one that the user meant to write.
type similarCRD struct {
	owner *model.ClusterResource
	kind  kubernetes.GroupKind
}

// spellingIndex finds the similar CRDs among those that the configuration installs or has installed. It remembers
// the result for each kind, because many resources share one.
type spellingIndex struct {
	model   *model.Model
	similar map[kubernetes.GroupKind][]similarCRD
}

func newSpellingIndex(m *model.Model) spellingIndex {
	return spellingIndex{model: m, similar: map[kubernetes.GroupKind][]similarCRD{}}
}

func (index spellingIndex) similarTo(kind kubernetes.GroupKind) []similarCRD {
	similar, isCached := index.similar[kind]
	if isCached {
		return similar
	}

	for _, resource := range index.model.ClusterResources() {
		for _, object := range currentObjects(index.model, resource) {
			if isCRD(object) && isMisspelling(object.Defines.GroupKind, kind) {
				similar = append(similar, similarCRD{owner: resource, kind: object.Defines.GroupKind})
			}
		}
	}

	index.similar[kind] = similar
	return similar
}

// currentObjects returns the objects that a resource has once it is applied.
func currentObjects(m *model.Model, resource *model.ClusterResource) []kubernetes.Object {
	switch {
	case resource.Installs():
		return m.AppliedObjects(resource)
	case resource.IsConfigured():
		return m.ExistingObjects(resource)
	default:
		return nil
	}
}

// diagnose returns the diagnosis for a kind that is a misspelling of a CRD on the resource's cluster. The caller
// must have found that nothing is known to install the kind as it is written.
func (index spellingIndex) diagnose(resource *model.ClusterResource, kind neededKind) (model.Diagnosis, bool) {
	m := index.model

	// The kinds of a release are written by the chart's author, not by the user.
	if resource.IsRelease() || len(m.PendingCRDs(kind.GroupKind)) > 0 {
		return model.Diagnosis{}, false
	}

	for _, crd := range index.similarTo(kind.GroupKind) {
		if m.OnOtherCluster(crd.owner.Instance, resource) {
			continue
		}

		return model.Diagnosis{
			At: model.InstanceLocation(resource.Instance),
			Cause: fmt.Sprintf("%s has the kind %s, but %s installs %s.",
				resource.Node, kind, model.Describe(crd.owner.Instance), crd.kind),
			Remedy:  checkKindRemedy,
			IsFinal: true,
		}, true
	}
	return model.Diagnosis{}, false
}

const maxRelatedKinds = 5

// relatedKindClues names the releases that install the same kind in another API group, or other kinds of the same
// group. Either suggests a wrong apiVersion or kind, but proves none: Istio and the Gateway API both have a Gateway.
func relatedKindClues(m *model.Model, consumer *model.ClusterResource, kind neededKind) []string {
	if consumer.IsRelease() {
		return nil
	}

	var clues []string
	for _, resource := range m.Releases() {
		if m.OnOtherCluster(resource.Instance, consumer) {
			continue
		}

		var related []string
		for _, object := range lists.Filter(currentObjects(m, resource), isCRD) {
			defined := object.Defines.GroupKind
			if defined == kind.GroupKind {
				return nil
			}
			if defined.Group == kind.Group || defined.Kind == kind.Kind {
				related = append(related, defined.String())
			}
		}

		if len(related) > 0 {
			clues = append(clues, fmt.Sprintf("%s installs %s, but not %s.",
				model.Describe(resource.Instance), lists.Summarize(related, maxRelatedKinds), kind))
		}
	}
	return clues
}
