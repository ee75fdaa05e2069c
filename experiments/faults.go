package experiments

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gradus/gradus/internal/badinput"
	"github.com/gradus/gradus/internal/settings"
)

// maxFaults is the most that are listed, and maxMessage the bytes of each.
const maxFaults, maxMessage = 100, 600

// A decoder reads nodes into settings. It collects the faults that it meets
// and carries on, so that a user sees them all at once.
type decoder struct {
	faults []fault
	count  int    // of faults met, repeats included
	edited bool   // by --set
	ranged uint64 // values made from ranges so far

	constants *constants // nil unless the cells are being checked
}

type fault struct {
	at            place
	path, message string
}

// failf records a fault, unless that setting has one at that place: a grid
// meets the same fault in many cells.
func (d *decoder) failf(at place, path, format string, args ...any) {
	d.count++
	repeats := func(f fault) bool {
		return f.at == at && f.path == path && (path != "" || f.message == fmt.Sprintf(format, args...))
	}
	if !d.full() && !slices.ContainsFunc(d.faults, repeats) {
		d.faults = append(d.faults, fault{at, path, fmt.Sprintf(format, args...)})
	}
}

func (d *decoder) full() bool { return len(d.faults) >= maxFaults }

// report records the errors of a check on the settings in n, each at its key.
func (d *decoder) report(n *node, path string, err error) {
	for _, e := range settings.Errors("", err) {
		d.failf(n.locate(e.Path), settings.Join(path, e.Path), "%s", e.Message)
	}
}

// compare orders places as in the file, with the command line last.
func (p place) compare(q place) int {
	if p.set || q.set {
		return cmp.Compare(rank(p.set), rank(q.set))
	}
	return cmp.Or(cmp.Compare(p.line, q.line), cmp.Compare(p.column, q.column))
}

// rank sorts false before true.
func rank(b bool) int {
	if b {
		return 1
	}
	return 0
}

func (d *decoder) err() error {
	slices.SortStableFunc(d.faults, func(a, b fault) int { return a.at.compare(b.at) })
	var lines []string
	for _, f := range d.faults {
		message := (&settings.Error{Path: f.path, Message: f.message}).Error()
		if len(message) > maxMessage {
			message = strings.ToValidUTF8(message[:maxMessage/2]+" … "+message[len(message)-maxMessage/2:], "")
		}
		lines = append(lines, fmt.Sprintf("%v: %s", f.at, message))
	}
	if d.full() {
		lines = append(lines, fmt.Sprintf("stopped after %d faults", maxFaults))
	}
	return badinput.Mark(errors.New(strings.Join(slices.Compact(lines), "\n")))
}
