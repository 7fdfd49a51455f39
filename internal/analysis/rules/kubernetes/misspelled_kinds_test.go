package kubernetes

import (
	"testing"

	"tfsplit/internal/kubernetes"
)

func TestIsMisspelling(t *testing.T) {
	for _, test := range []struct {
		written, installed string
		want               bool
	}{
		{"Pool", "Pool", false},
		{"pool", "Pool", true},
		{"Poool", "Pool", true},
		{"Polo", "Pool", true},
		{"IPAdressPools", "IPAddressPool", true},
		{"Port", "Pool", false},
		{"TCPRoute", "TLSRoute", false},
		{"IngressRouteUDP", "IngressRouteTCP", false},
	} {
		written := kubernetes.GroupKind{Group: "example.com", Kind: test.written}
		installed := kubernetes.GroupKind{Group: "example.com", Kind: test.installed}

		if got := isMisspelling(written, installed); got != test.want {
			t.Errorf("%s for %s: got %t", test.written, test.installed, got)
		}
	}
}
