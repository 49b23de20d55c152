package coding

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/neurosweep/neurosweep/experiments/kindtest"
)

type params = kindtest.Params

const runs = 20000

// expect checks the simulated mean, and the kind's own theory, against a closed form.
func expect(t *testing.T, given params, result string, want float64) {
	t.Helper()
	o := kindtest.Run(t, Kind, given, runs)
	mean, spread := stat.MeanStdDev(o.Values(result), nil)
	theory := Kind.Results[Kind.ResultIndex(result)].Theory(o.Spans[0].Cell)
	if !(math.Abs(mean-want) <= 4*spread/math.Sqrt(runs)+1e-9 && math.Abs(theory-want) <= 1e-9) {
		t.Errorf("%v: %s is %v, its theory %v, want %v", given, result, mean, theory, want)
	}
}

func entropy(p float64) float64 { return -p*math.Log2(p) - (1-p)*math.Log2(1-p) }

func TestCountingWords(t *testing.T) {
	for code, want := range map[string]float64{"rate": 51, "temporal": 1 << 50} {
		o := kindtest.Run(t, Kind, params{"code": code}, 1)
		if o.Mean("words") != want || math.Abs(o.Mean("capacity_bits")-math.Log2(want)) > 1e-14 {
			t.Errorf("%s: %v words, %v bits", code, o.Mean("words"), o.Mean("capacity_bits"))
		}
		expect(t, params{"code": code}, "information_bits", math.Log2(want))
		expect(t, params{"code": code}, "correct", 1)
	}
}

func TestTemporalCodeMeetsClosedForms(t *testing.T) {
	const lost, extra = 0.03, 0.01
	noisy := params{"code": "temporal", "lost": lost, "extra": extra}
	expect(t, noisy, "correct", math.Pow(1-(lost+extra)/2, 50))
	expect(t, noisy, "decode_error", (lost+extra)/2)
	expect(t, noisy, "information_bits", 50*(entropy((1-lost+extra)/2)-(entropy(lost)+entropy(extra))/2))
	// Three neurons outvote one error, and with losses alone one survivor is enough.
	expect(t, params{"code": "temporal", "lost": 0.1, "extra": 0.1, "neurons": 3}, "decode_error", 3*0.01*0.9+0.001)
	expect(t, params{"code": "temporal", "lost": 0.6, "neurons": 4}, "decode_error", math.Pow(0.6, 4)/2)
}

func TestRateCodeMeetsClosedForms(t *testing.T) {
	// With rare losses, the count is read rightly if and only if none is lost; likewise for extra spikes.
	const p = 0.009
	want := (1 - math.Pow(1-p, 51)) / p / 51
	expect(t, params{"lost": p, "jitter": 30}, "correct", want)
	expect(t, params{"extra": p}, "correct", want)
	// One bin is a binary symmetric channel.
	expect(t, params{"duration": 2, "lost": 0.2, "extra": 0.2}, "information_bits", 1-entropy(0.2))
}

// With lost = extra = p the estimate is nearly normal, with variance bins·p·(1-p)/neurons/(1-2p)².
func TestRateErrorFallsAsTheRootOfNeurons(t *testing.T) {
	for _, neurons := range []int{4, 64, 1024} {
		want := math.Sqrt(2/math.Pi) * math.Sqrt(50*0.2*0.8/float64(neurons)) / 0.6 / 50
		if got := kindtest.Run(t, Kind, params{"lost": 0.2, "extra": 0.2, "neurons": neurons}, runs).Mean("decode_error"); math.Abs(got/want-1) > 0.025 {
			t.Errorf("%d neurons: error %v, want %v", neurons, got, want)
		}
	}
}

func TestJitterUndoesTheTemporalCode(t *testing.T) {
	// At 0.6 ms a spike stays in its bin or moves to the next, nearly always.
	stay := 2*distuv.UnitNormal.CDF(1/0.6) - 1
	next := distuv.UnitNormal.CDF(3/0.6) - distuv.UnitNormal.CDF(1/0.6)
	oneSide := (1 - next/2) * (1 - ((1-stay)/2-next)/2)
	empty := oneSide * oneSide
	expect(t, params{"code": "temporal", "jitter": 0.6}, "decode_error", (empty*(1-stay)+1-empty)/2)

	for _, given := range []params{{"jitter": 6}, {"jitter": 2, "neurons": 9, "lost": 0.1, "extra": 0.05}, {"jitter": 3, "duration": 6, "neurons": 2}} {
		given["code"] = "temporal"
		expect(t, given, "information_bits", codeOf(kindtest.Cell(t, Kind, given)).expected().bits)
	}
	if bits := codeOf(kindtest.Cell(t, Kind, params{"code": "temporal", "jitter": 6})).expected().bits; bits > 1 {
		t.Errorf("%v bits survive a jitter of three bins", bits)
	}
}

func TestRefusals(t *testing.T) {
	for want, bad := range map[string]params{
		"nearest valid": {"duration": 5}, "below 1": {"lost": 0.5, "extra": 0.5},
		"1 to 1000": {"duration": 1e4}, "at most 50 neurons": {"duration": 2000, "neurons": 51},
	} {
		if _, err := Kind.CellOf(bad); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", bad, err, want)
		}
	}
}

func TestSameEverywhere(t *testing.T) {
	kindtest.SameEverywhere(t, Kind, 5, params{"lost": 0.1, "neurons": 7}, params{"code": "temporal", "duration": 130, "jitter": 1, "extra": 0.1, "neurons": 3})
}
