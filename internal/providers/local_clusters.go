package providers

// ContextNaming says which context a cluster on the local machine adds to the user's
// kubeconfig. The context's name is Prefix, followed by the value of NameArgument.
type ContextNaming struct {
	Prefix       string
	NameArgument string
}

var contextNamings = map[string]ContextNaming{
	"k3d_cluster":      {Prefix: "k3d-", NameArgument: "name"},
	"kind_cluster":     {Prefix: "kind-", NameArgument: "name"},
	"minikube_cluster": {NameArgument: "cluster_name"},
}

// ContextNamingOf reports whether creating a type of resource adds a context, and how it is named.
func ContextNamingOf(resourceType string) (ContextNaming, bool) {
	naming, addsContext := contextNamings[resourceType]

	return naming, addsContext
}
