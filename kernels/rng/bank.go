package rng

import "math"

//go:generate go run -C ../gen ./rng

// Lanes is the number of streams in a [Bank], whatever the vector width.
const Lanes = 16

// Bank is streams side by side, which are drawn from together: element
// t·Lanes + i of a filled slice is draw t of stream i. A lane can serve one
// run or neuron, or the whole bank can serve as one long stream.
//
// A fill always advances every stream by whole rows (four rows for normals),
// and drops what does not fit the slice.
type Bank struct{ S0, S1, S2, S3 [Lanes]uint64 }

// Seed starts stream i as key.With(first + i).Stream().
func (b *Bank) Seed(key Key, first int64) { seedBank(b, uint64(key), first) }

// Stream is a copy of one lane.
func (b *Bank) Stream(lane int) Stream { return Stream{b.S0[lane], b.S1[lane], b.S2[lane], b.S3[lane]} }

// SetStream replaces one lane.
func (b *Bank) SetStream(lane int, s Stream) {
	b.S0[lane], b.S1[lane], b.S2[lane], b.S3[lane] = s.S0, s.S1, s.S2, s.S3
}

// Words fills dst as [Stream.Uint64] would.
func (b *Bank) Words(dst []uint64) {
	whole := len(dst) &^ (Lanes - 1)
	if fillWords(b, dst[:whole]); whole < len(dst) {
		var row [Lanes]uint64
		fillWords(b, row[:])
		copy(dst[whole:], row[:])
	}
}

// Uniform fills dst as [Stream.Float64] would.
func (b *Bank) Uniform(dst []float64) {
	whole := len(dst) &^ (Lanes - 1)
	if fillUniform(b, dst[:whole]); whole < len(dst) {
		var row [Lanes]float64
		fillUniform(b, row[:])
		copy(dst[whole:], row[:])
	}
}

// Normal fills dst as [Stream.Normals] would.
func (b *Bank) Normal(dst []float64) {
	whole := len(dst) &^ (4*Lanes - 1)
	if fillNormal(b, dst[:whole]); whole < len(dst) {
		var rows [4 * Lanes]float64
		fillNormal(b, rows[:])
		copy(dst[whole:], rows[:])
	}
}

func seedBankGo(bank *Bank, key uint64, first int64) {
	for lane := range Lanes {
		bank.SetStream(lane, Key(key).With(first+int64(lane)).Stream())
	}
}

func fillWordsGo(bank *Bank, dst []uint64) {
	for lane := range Lanes {
		s := bank.Stream(lane)
		for i := lane; i < len(dst); i += Lanes {
			s, dst[i] = s.Next()
		}
		bank.SetStream(lane, s)
	}
}

func fillUniformGo(bank *Bank, dst []float64) {
	for lane := range Lanes {
		s, word := bank.Stream(lane), uint64(0)
		for i := lane; i < len(dst); i += Lanes {
			s, word = s.Next()
			dst[i] = Unit(word)
		}
		bank.SetStream(lane, s)
	}
}

func fillNormal(bank *Bank, dst []float64) {
	const cached = 2048
	for first := 0; first < len(dst); first += cached {
		rows := dst[first:min(first+cached, len(dst))]
		fillWordPairs(bank, rows)
		boxMuller(rows)
	}
}

// fillWordPairsGo fills the first two of every four rows with random bits.
func fillWordPairsGo(bank *Bank, dst []float64) {
	for lane := range Lanes {
		s := bank.Stream(lane)
		var radius, angle uint64
		for i := lane; i < len(dst); i += 4 * Lanes {
			s, radius = s.Next()
			s, angle = s.Next()
			dst[i], dst[i+Lanes] = math.Float64frombits(radius), math.Float64frombits(angle)
		}
		bank.SetStream(lane, s)
	}
}
