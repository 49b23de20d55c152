package seeds

import (
	"math/bits"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// setOf lists the runs of ones in a mask.
func setOf(mask uint32) (set Set) {
	for from := int64(0); mask>>from != 0; {
		from += int64(bits.TrailingZeros32(mask >> from))
		to := from + int64(bits.TrailingZeros32(^(mask >> from)))
		set, from = append(set, Range{from, to}), to
	}
	return set
}

func TestSetsAgreeWithBitMasks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := rapid.Uint32().Draw(t, "a"), rapid.Uint32().Draw(t, "b")
		added := setOf(a)
		for _, r := range rapid.Permutation(setOf(b)).Draw(t, "order") {
			added = added.Add(r)
		}
		for name, c := range map[string]struct {
			got  Set
			want uint32
		}{
			"add": {added, a | b}, "union": {setOf(a).Union(setOf(b)), a | b},
			"intersect": {setOf(a).Intersect(setOf(b)), a & b}, "minus": {setOf(a).Minus(setOf(b)), a &^ b},
		} {
			if !slices.Equal(c.got, setOf(c.want)) || c.got.Count() != int64(bits.OnesCount32(c.want)) {
				t.Fatalf("%s gives %v, want %v", name, c.got, setOf(c.want))
			}
		}
		for seed := range int64(33) {
			if setOf(a).Contains(seed) != (a>>seed&1 == 1) {
				t.Fatalf("wrong about seed %d", seed)
			}
		}
	})
}
