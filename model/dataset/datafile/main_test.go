package datafile

import (
	"flag"
	"testing"
)

// TestMain seeds the property tests. The flag -rapid.seed gives another seed.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}
