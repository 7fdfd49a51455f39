package funcs

// go-cty-funcs has most of these functions, but they differ from Terraform's. They
// reject leading zeros, more than 32 new bits and a host number above 64 bits, and
// they give an IPv6 prefix a netmask. Only its cidrsubnets is used here.

import (
	"errors"
	"fmt"
	"math/big"
	"net"
	"net/netip"
	"regexp"
	"strings"

	"github.com/apparentlymart/go-cidr/cidr"
	ctycidr "github.com/hashicorp/go-cty-funcs/cidr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/gocty"
)

var leadingZeros = regexp.MustCompile(`(^|[./])0+(\d)`)

// trimLeadingZeros turns 010.001.0.0/16 into 10.1.0.0/16. Terraform reads such
// numbers as decimal, while Go rejects them.
func trimLeadingZeros(prefix string) string {
	return leadingZeros.ReplaceAllString(prefix, "$1$2")
}

func parseNetwork(prefix string) (*net.IPNet, error) {
	_, network, err := net.ParseCIDR(trimLeadingZeros(prefix))

	return network, err
}

var cidrHostFunc = define(cidrHost, param("prefix", cty.String), param("hostnum", cty.Number))

func cidrHost(args []cty.Value) (cty.Value, error) {
	network, err := parseNetwork(args[0].AsString())
	if err != nil {
		return cty.NilVal, err
	}

	var hostNumber big.Int
	if err := gocty.FromCtyValue(args[1], &hostNumber); err != nil {
		return cty.NilVal, err
	}

	host, err := cidr.HostBig(network, &hostNumber)
	if err != nil {
		return cty.NilVal, err
	}

	return cty.StringVal(host.String()), nil
}

var cidrSubnetFunc = define(
	cidrSubnet, param("prefix", cty.String), param("newbits", cty.Number), param("netnum", cty.Number),
)

func cidrSubnet(args []cty.Value) (cty.Value, error) {
	network, err := parseNetwork(args[0].AsString())
	if err != nil {
		return cty.NilVal, err
	}

	var newBits uint8
	if err := gocty.FromCtyValue(args[1], &newBits); err != nil {
		return cty.NilVal, err
	}

	var subnetNumber big.Int
	if err := gocty.FromCtyValue(args[2], &subnetNumber); err != nil {
		return cty.NilVal, err
	}

	subnet, err := cidr.SubnetBig(network, int(newBits), &subnetNumber)
	if err != nil {
		return cty.NilVal, err
	}

	return cty.StringVal(subnet.String()), nil
}

var cidrSubnetsFunc = defineVariadic(cidrSubnets, param("newbits", cty.Number), param("prefix", cty.String))

func cidrSubnets(args []cty.Value) (cty.Value, error) {
	prefix := cty.StringVal(trimLeadingZeros(args[0].AsString()))

	return ctycidr.Subnets(prefix, args[1:]...)
}

func cidrNetmask(prefix string) (string, error) {
	network, err := parseNetwork(prefix)
	if err != nil {
		return "", err
	}
	if len(network.Mask) != net.IPv4len {
		return "", errors.New("only an IPv4 prefix has a netmask")
	}

	return net.IP(network.Mask).String(), nil
}

var cidrContainsFunc = define(cidrContains, param("prefix", cty.String), param("contained", cty.String))

// cidrContains is OpenTofu's cidrcontains. Its second argument is a prefix or a
// single address.
func cidrContains(args []cty.Value) (cty.Value, error) {
	outer, err := netip.ParsePrefix(trimLeadingZeros(args[0].AsString()))
	if err != nil {
		return cty.NilVal, err
	}

	addressBits := outer.Addr().BitLen()

	contained := args[1].AsString()
	if !strings.Contains(contained, "/") {
		contained = fmt.Sprintf("%s/%d", contained, addressBits)
	}

	inner, err := netip.ParsePrefix(trimLeadingZeros(contained))
	if err != nil || inner.Addr().BitLen() != addressBits {
		return cty.NilVal, errors.New("an address or prefix of the same family is required")
	}

	return cty.BoolVal(inner.Bits() >= outer.Bits() && outer.Contains(inner.Addr())), nil
}
