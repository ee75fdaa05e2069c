// Package suggest finds the name that a user most likely meant.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the first of the valid names that lies the fewest edits from
// typed, whatever the letter case. A name that contains typed, or is contained
// in it, counts as half as far, so that "tol" finds "tolerance".
func Nearest(typed string, valid []string) string {
	const longest = 100 // bounds the quadratic cost on absurd input
	typed = strings.ToLower(typed[:min(len(typed), longest)])
	nearest, least := "", 0.0
	for _, name := range valid {
		lower := strings.ToLower(name)
		distance := float64(levenshtein.ComputeDistance(typed, lower)) / float64(max(len(typed), len(lower), 1))
		if min(len(typed), len(lower)) > 2 && (strings.Contains(lower, typed) || strings.Contains(typed, lower)) {
			distance /= 2
		}
		if nearest == "" || distance < least {
			nearest, least = name, distance
		}
	}
	return nearest
}

// Hint returns `; did you mean "name"?` for the end of a message, or nothing
// if no name is valid.
func Hint(typed string, valid []string) string {
	if len(valid) == 0 {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", Nearest(typed, valid))
}
