package planjson

import (
	"regexp"
	"strings"

	"tfsplit/internal/terraform/addrs"
)

var (
	progressLine = regexp.MustCompile(`^( \(deposed object \w+\))?: (Refreshing state\.\.\.|Reading\.\.\.|Read complete after \w+|Preparing import\.\.\.|Creating\.\.\.|Modifying\.\.\.|Destroying\.\.\.)(?: \[(?:id=(.*)|.*))?$`)
	versionLine  = regexp.MustCompile(`^(Terraform|OpenTofu) v(\d+\.\d+\.\d+\S*)$`)
	deposedNote  = regexp.MustCompile(`^ \(deposed object \w+\)`)
)

// headings are what follows the address above each planned change.
var headings = []struct {
	text   string
	action Action
}{
	{" will be created", Create},
	{" will be updated in-place", Update},
	{" will be destroyed", Delete},
	{" will be read during apply", Read},
	{" must be replaced", Replace},
	{" is tainted, so ", Replace},
	{" will be replaced", Replace},
	{" will be imported", NoOp},
	{" has moved to ", NoOp},
	{" will no longer be managed by ", Forget},
	{" will be removed from ", Forget},
}

// addProgress reports whether the line tells of a refresh, a read or a step of an apply.
func (h *humanReader) addProgress(text string) (bool, error) {
	if match := versionLine.FindStringSubmatch(text); match != nil {
		h.engine, h.version = engines[match[1]], match[2]
		return true, nil
	}
	address, rest, ok := cutAddress(text)
	if !ok {
		return false, nil
	}
	match := progressLine.FindStringSubmatch(rest)
	if match == nil {
		return false, nil
	}
	h.endPlain(h.found)
	// Where the line is wrapped, only part of the id is here.
	id, whole := strings.CutSuffix(match[3], "]")
	if !whole {
		id = ""
	}
	switch step := match[2]; {
	case step == "Refreshing state...":
		h.resume()
		return true, h.refreshed(address.String(), id, match[1] != "")
	case strings.HasPrefix(step, "Read complete"):
		return true, h.seen(address.String(), id)
	case step == "Reading...", step == "Preparing import...":
		if !h.applied {
			h.resume()
		}
	default:
		h.applied = true
	}
	return true, nil
}

func (h *humanReader) addHeading(heading string) error {
	if note, isNote := strings.CutPrefix(heading, "("); isNote {
		if h.noted {
			last := &h.changes[len(h.changes)-1]
			last.Importing = last.Importing || strings.HasPrefix(note, "imported from ") || strings.HasPrefix(note, "will be imported first")
			if from, moved := strings.CutPrefix(note, "moved from "); moved {
				last.MovedFrom, _, _ = cutAddress(from)
			}
		}
		return nil
	}
	address, rest, ok := cutAddress(heading)
	if !ok || isEphemeral(address) {
		return nil
	}
	deposed := deposedNote.FindString(rest)
	rest = rest[len(deposed):]
	if h.drifting {
		if rest == " has been deleted" && deposed == "" {
			return h.vanished(address.String())
		}
		return nil
	}
	for _, known := range headings {
		tail, matches := strings.CutPrefix(rest, known.text)
		if !matches {
			continue
		}
		change := Change{Address: address, Action: known.action, Deposed: deposed != "", Importing: known.text == " will be imported"}
		if known.text == " has moved to " {
			to, err := addrs.ParseInstance(tail)
			if err != nil {
				return err
			}
			change.Address, change.MovedFrom = to, address
		}
		h.addChange(change, known.text == " is tainted, so ")
		h.noted = true
		return nil
	}
	return unknownAction(address.String(), strings.TrimSpace(rest))
}

// cutAddress reads the address that text starts with. A key may hold any character.
func cutAddress(text string) (Address, string, bool) {
	end, quoted := 0, false
	for ; end < len(text) && (quoted || !strings.ContainsRune(" :,)", rune(text[end]))); end++ {
		switch text[end] {
		case '"':
			quoted = !quoted
		case '\\':
			end++
		}
	}
	end = min(end, len(text))
	if !strings.Contains(text[:end], ".") {
		return Address{}, "", false
	}
	address, err := addrs.ParseInstance(text[:end])
	return address, text[end:], err == nil
}
