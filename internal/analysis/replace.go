package analysis

import (
	"errors"
	"fmt"

	"tfsplit/internal/shell"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/splitter"
)

// replaceAddresses returns the addresses given to --replace, as the stage plan writes them.
func (r Request) replaceAddresses() []string {
	var addresses []string
	for _, address := range r.Replace {
		addresses = append(addresses, address.String())
	}

	return addresses
}

// checkReplaceAddresses returns an error for each --replace that would replace nothing. Terraform
// ignores such an address, and the user would believe that the object had been replaced.
func (a *Analysis) checkReplaceAddresses() error {
	var errs []error
	for _, address := range a.request.Replace {
		errs = append(errs, a.checkReplaceAddress(address))
	}

	return errors.Join(errs...)
}

func (a *Analysis) checkReplaceAddress(address addrs.Instance) error {
	if address.Resource.Mode != addrs.Managed {
		return fmt.Errorf("--replace %s: only a managed resource can be replaced", address)
	}

	matches := a.graph.Model().Matching(address.Target())
	for _, instance := range matches {
		if instance.Address != address {
			continue
		}

		if action := instance.Action(); action == splitter.NoOp || action == splitter.Update {
			return fmt.Errorf("--replace %s: the saved plan does not replace it\n"+
				"Plan again with -replace=%s, and give tfsplit that output", address, shell.Quote(address.String()))
		}

		return nil
	}

	if len(matches) > 0 && address.Key.IsZero() {
		return fmt.Errorf("--replace %s names no single instance: add a key, as in %s", address, matches[0].Address)
	}

	return fmt.Errorf("--replace %s matches nothing in the configuration or the state: correct the address", address)
}
