package funcs

import (
	"errors"
	"fmt"
	"math/big"
	"net"
	"net/netip"
	"regexp"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/gocty"
)

// network is an address range as numbers, so that IPv6 needs no case of its own.
type network struct {
	first *big.Int
	// length is the length of the prefix, and width that of an address.
	length, width int
}

var leadingZeros = regexp.MustCompile(`(^|[./])0+(\d)`)

// parseNetwork reads 010 as ten, as the engines do.
func parseNetwork(text string) (network, error) {
	prefix, err := netip.ParsePrefix(leadingZeros.ReplaceAllString(text, "$1$2"))
	if err != nil {
		return network{}, errors.New("an address prefix in CIDR notation is required")
	}
	first := prefix.Masked().Addr()
	return network{new(big.Int).SetBytes(first.AsSlice()), prefix.Bits(), first.BitLen()}, nil
}

func powerOfTwo(exponent int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(exponent)) }

func (n network) size() *big.Int { return powerOfTwo(n.width - n.length) }

func (n network) address(offset *big.Int) (string, error) {
	if offset.Sign() < 0 || offset.Cmp(n.size()) >= 0 {
		return "", fmt.Errorf("a prefix of %d bits has no room for that", n.length)
	}
	return net.IP(new(big.Int).Add(n.first, offset).FillBytes(make([]byte, n.width/8))).String(), nil
}

// subnetSize returns the number of addresses under a prefix that is longer by newbits.
func (n network) subnetSize(newbits cty.Value) (size *big.Int, length int, err error) {
	var added int
	if err := gocty.FromCtyValue(newbits, &added); err != nil {
		return nil, 0, err
	}
	if added < 0 || added > n.width-n.length {
		return nil, 0, fmt.Errorf("a prefix of %d bits cannot grow by %d", n.length, added)
	}
	return powerOfTwo(n.width - n.length - added), n.length + added, nil
}

func (n network) subnet(offset *big.Int, length int) (cty.Value, error) {
	address, err := n.address(offset)
	return cty.StringVal(fmt.Sprintf("%s/%d", address, length)), err
}

// onNetwork gives impl the first argument parsed, and the others as they are.
func onNetwork(impl func(network, []cty.Value) (cty.Value, error)) func([]cty.Value) (cty.Value, error) {
	return func(args []cty.Value) (cty.Value, error) {
		n, err := parseNetwork(args[0].AsString())
		if err != nil {
			return cty.NilVal, err
		}
		return impl(n, args[1:])
	}
}

var cidrHostFunc = define(onNetwork(func(n network, args []cty.Value) (cty.Value, error) {
	host := new(big.Int)
	if err := gocty.FromCtyValue(args[0], host); err != nil {
		return cty.NilVal, err
	}
	if host.Sign() < 0 {
		host.Add(host, n.size())
	}
	address, err := n.address(host)
	return cty.StringVal(address), err
}), param("prefix", cty.String), param("hostnum", cty.Number))

var cidrSubnetFunc = define(onNetwork(func(n network, args []cty.Value) (cty.Value, error) {
	size, length, err := n.subnetSize(args[0])
	if err != nil {
		return cty.NilVal, err
	}
	index := new(big.Int)
	if err := gocty.FromCtyValue(args[1], index); err != nil {
		return cty.NilVal, err
	}
	return n.subnet(index.Mul(index, size), length)
}), param("prefix", cty.String), param("newbits", cty.Number), param("netnum", cty.Number))

var cidrSubnetsFunc = defineVariadic(onNetwork(func(n network, args []cty.Value) (cty.Value, error) {
	subnets := make([]cty.Value, len(args))
	free := new(big.Int)
	for i, newbits := range args {
		size, length, err := n.subnetSize(newbits)
		if err != nil {
			return cty.NilVal, err
		}
		if added := length - n.length; added < 1 || added > 32 {
			return cty.NilVal, errors.New("a prefix must grow by 1 to 32 bits")
		}
		// A subnet starts at a multiple of its size.
		gap := new(big.Int).Neg(free)
		free.Add(free, gap.Mod(gap, size))
		if subnets[i], err = n.subnet(free, length); err != nil {
			return cty.NilVal, err
		}
		free.Add(free, size)
	}
	return listOf(cty.String, subnets), nil
}), new(param("newbits", cty.Number)), param("prefix", cty.String))

var cidrContainsFunc = define(onNetwork(func(outer network, args []cty.Value) (cty.Value, error) {
	text := args[0].AsString()
	if !strings.Contains(text, "/") {
		text = fmt.Sprintf("%s/%d", text, outer.width)
	}
	inner, err := parseNetwork(text)
	if err != nil || inner.width != outer.width {
		return cty.NilVal, errors.New("an address or prefix of the same family is required")
	}
	offset := new(big.Int).Sub(inner.first, outer.first)
	return cty.BoolVal(inner.length >= outer.length && offset.Sign() >= 0 && offset.Cmp(outer.size()) < 0), nil
}), param("prefix", cty.String), param("contained", cty.String))

func cidrNetmask(prefix string) (string, error) {
	n, err := parseNetwork(prefix)
	if err != nil {
		return "", err
	}
	if n.width != 8*net.IPv4len {
		return "", errors.New("only an IPv4 prefix has a netmask")
	}
	return net.IP(net.CIDRMask(n.length, n.width)).String(), nil
}
