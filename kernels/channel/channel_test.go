package channel

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/neurosweep/neurosweep/kernels/isa"
	"github.com/neurosweep/neurosweep/kernels/rng"
)

func send(word []uint8, neurons int, noise Noise) []int32 {
	var bank rng.Bank
	bank.Seed(rng.NewKey("test"), 0)
	packed := NewWord(len(word))
	for bin, bit := range word {
		packed[bin/row] |= uint32(bit) << (bin % row)
	}
	return New(len(word), neurons, noise).Send(&bank, packed)
}

func TestCertainOutcomesAndTwins(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		word, neurons := rapid.SliceOfN(rapid.Uint8Max(1), 1, 100).Draw(t, "word"), rapid.IntRange(1, 9).Draw(t, "neurons")
		noise := Noise{Lost: 0.3, Extra: 0.1, Jitter: rapid.SampledFrom([]float64{0, 0.5, 300}).Draw(t, "jitter")}
		var twin []int32
		for level := range isa.Each() {
			clean, inverted := send(word, neurons, Noise{Jitter: 1e-9}), send(word, neurons, Noise{Lost: 1, Extra: 1})
			for bin, bit := range word {
				if int(clean[bin]) != neurons*int(bit) || int(inverted[bin]) != neurons*int(1-bit) {
					t.Fatalf("%s: sent %v, got %v and inverted %v", level, word, clean, inverted)
				}
			}
			got := send(word, neurons, noise)
			if twin == nil {
				twin = got
			}
			if !slices.Equal(got, twin) {
				t.Fatalf("%s: got %v, the twin %v", level, got, twin)
			}
		}
	})
}
