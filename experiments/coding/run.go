package coding

import (
	"math"
	"sync"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/kernels/channel"
	"github.com/neurosweep/neurosweep/kernels/fmath"
	"github.com/neurosweep/neurosweep/kernels/rng"
)

// score is how one word fared, or the mean over all words.
type score struct{ correct, error, bits float64 }

// code is a way to write words as spikes, with its decoder for one cell's noise.
type code interface {
	words() float64
	// draw writes a random word.
	draw(word channel.Word, stream *rng.Stream)
	// decode takes the number of neurons that show a spike in each bin.
	decode(word channel.Word, votes []int32) score
	expected() score
}

// noiseOf leaves jitter out of the rate code, whose counts it cannot change.
func noiseOf(c *experiments.Cell) channel.Noise {
	noise := channel.Noise{Lost: c.Float("lost"), Extra: c.Float("extra")}
	if c.Text("code") == "temporal" {
		noise.Jitter = c.Float("jitter") / c.Float("bin")
	}
	return noise
}

type setting struct {
	rate          bool
	bins, neurons int
	channel.Noise
}

// recent keeps the decoders of the last cells, which can be slow to tabulate.
var recent = struct {
	sync.Mutex
	codes map[setting]func() code
}{codes: map[setting]func() code{}}

func codeOf(c *experiments.Cell) code {
	s := setting{c.Text("code") == "rate", binsOf(c), c.Int("neurons"), noiseOf(c)}
	recent.Lock()
	if recent.codes[s] == nil {
		if len(recent.codes) >= 32 {
			clear(recent.codes)
		}
		recent.codes[s] = sync.OnceValue(func() code {
			if s.rate {
				return newRateCode(s)
			}
			return newTemporalCode(s)
		})
	}
	build := recent.codes[s]
	recent.Unlock()
	return build()
}

// sender sends the words of one cell.
type sender struct {
	bank    rng.Bank
	stream  rng.Stream
	channel *channel.Channel
	code    code
	key     rng.Key
	word    channel.Word
}

func newSender(c *experiments.Cell) *sender {
	bins, neurons := binsOf(c), c.Int("neurons")
	return &sender{
		channel: channel.New(bins, neurons, noiseOf(c)), code: codeOf(c), word: channel.NewWord(bins),
		key: rng.NewKey("coding").With(int64(bins)).With(int64(neurons)),
	}
}

func (s *sender) send(seed int64) (votes []int32) {
	key := s.key.With(seed)
	s.stream = key.With(-1).Stream()
	s.code.draw(s.word, &s.stream)
	s.bank.Seed(key, 0)
	return s.channel.Send(&s.bank, s.word)
}

func run(b *experiments.Batch) error {
	for i := range b.Spans {
		span := &b.Spans[i]
		s := newSender(span.Cell)
		correct, errors, bits := b.Bools(span, "correct"), b.Floats(span, "decode_error"), b.Floats(span, "information_bits")
		capacity, words := b.Floats(span, "capacity_bits"), b.Floats(span, "words")
		size := s.code.words()
		sizeBits := log2(size)
		for n := range span.Count {
			if err := b.Context.Err(); err != nil {
				return err
			}
			got := s.code.decode(s.word, s.send(span.Seed+int64(n)))
			correct[n], errors[n], bits[n], capacity[n], words[n] = got.correct == 1, got.error, got.bits, sizeBits, size
		}
	}
	return nil
}

// log2 is exact at powers of two.
func log2(x float64) float64 {
	fraction, exponent := math.Frexp(x)
	return math.FMA(fmath.Log(2*fraction), math.Log2E, float64(exponent-1))
}

func explain(c *experiments.Cell, seed int64) (experiments.Detail, error) {
	s := newSender(c)
	received := experiments.Series{Label: "received", Mark: experiments.Bars}
	sent := experiments.Series{Label: "spike sent", Mark: experiments.Points, Colour: 1}
	for bin, votes := range s.send(seed) {
		time := (float64(bin) + 0.5) * c.Float("bin")
		received.X, received.Y = append(received.X, time), append(received.Y, float64(votes)/float64(c.Int("neurons")))
		if s.word.Bit(bin) == 1 {
			sent.X, sent.Y = append(sent.X, time), append(sent.Y, 1.05)
		}
	}
	figure := experiments.Figure{
		Name: "word", Title: "The word as sent and received", Series: []experiments.Series{received, sent},
		X: experiments.Axis{Label: "time", Unit: experiments.Millisecond}, Y: experiments.Axis{Label: "share of neurons with a spike", Max: 1.1},
	}
	if c.Text("code") == "rate" && c.Float("jitter") > 0 {
		figure.Caption = "Jitter is not shown: it cannot change the count."
	}
	return experiments.Detail{Figures: []experiments.Figure{figure}}, nil
}
