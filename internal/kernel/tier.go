package kernel

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

type tier int

const (
	portable tier = iota
	avx2
	avx512
)

var tierNames = []string{portable: "portable", avx2: "avx2", avx512: "avx512"}

var active, errTier = chooseTier(os.Getenv("GRADUS_KERNELS"), bestTier())

// Tier names the kernels in use: avx512, avx2 or portable.
func Tier() string { return tierNames[active] }

// Check reports a value of GRADUS_KERNELS that is unknown or that this
// processor cannot honour. The fastest tier runs in its place.
func Check() error { return errTier }

func chooseTier(name string, best tier) (tier, error) {
	asked := tier(slices.Index(tierNames, name))
	switch {
	case name == "":
		return best, nil
	case asked < 0:
		return best, fmt.Errorf("GRADUS_KERNELS is %q, which is none of %s", name, strings.Join(tierNames, ", "))
	case asked > best:
		return best, fmt.Errorf("GRADUS_KERNELS is %q, but this processor runs only %s", name, strings.Join(tierNames[:best+1], ", "))
	}
	return asked, nil
}
