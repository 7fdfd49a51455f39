package helm

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
)

// emptyCluster answers the templates' lookup function. It holds one object, the
// meter: Helm's engine takes no functions from its caller, and lookup is the
// only way in that every template can reach, whatever its arguments.
type emptyCluster struct {
	meter *meter
}

// meterAPI is the apiVersion under which templates look the meter up.
const meterAPI = "tfsplit/meter"

// GetClientFor implements engine.ClientProvider.
func (c emptyCluster) GetClientFor(apiVersion, _ string) (dynamic.NamespaceableResourceInterface, bool, error) {
	if apiVersion == meterAPI {
		return lookupClient{object: map[string]any{"meter": c.meter}}, false, nil
	}
	return lookupClient{}, false, nil
}

// lookupClient has the two methods that lookup calls.
type lookupClient struct {
	dynamic.NamespaceableResourceInterface
	object map[string]any
}

func (c lookupClient) Get(_ context.Context, name string, _ metav1.GetOptions, _ ...string) (*unstructured.Unstructured, error) {
	if c.object == nil {
		return nil, apierrors.NewNotFound(schema.GroupResource{}, name)
	}
	return &unstructured.Unstructured{Object: c.object}, nil
}

func (lookupClient) List(context.Context, metav1.ListOptions) (*unstructured.UnstructuredList, error) {
	return nil, apierrors.NewNotFound(schema.GroupResource{}, "")
}
