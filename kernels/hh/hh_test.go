package hh

import (
	"math"
	"slices"
	"testing"

	"github.com/neurosweep/neurosweep/kernels/isa"
	"github.com/neurosweep/neurosweep/kernels/ode"
)

var methods = []*ode.Method{ode.Euler, ode.RK2, ode.RK4, ode.RK45, ode.ExponentialEuler, ode.BackwardEuler}

func steady(current float64) *System {
	return &System{Current: func(float64) float64 { return current }}
}

// textbook is the opening and closing rates of m, h and n as they are usually written.
func textbook(v float64) (opening, closing [3]float64) {
	ramp := func(x float64) float64 {
		if x == 0 {
			return 1
		}
		return x / math.Expm1(x)
	}
	return [3]float64{ramp(-(v + 40) / 10), 0.07 * math.Exp(-(v+65)/20), 0.1 * ramp(-(v+55)/10)},
		[3]float64{4 * math.Exp(-(v+65)/18), 1 / (1 + math.Exp(-(v+35)/10)), 0.125 * math.Exp(-(v+65)/80)}
}

func TestRatesMatchTheTextbookEvenWhereItReadsZeroOverZero(t *testing.T) {
	var voltages []float64
	for _, singular := range []float64{-40, -55} {
		for distance := 100.0; len(voltages)%(4*Run) < 4*Run-2; distance *= 0.55 {
			voltages = append(voltages, singular+distance, singular-distance)
		}
		voltages = append(voltages, singular, singular+0.624)
	}
	size := len(voltages)
	y := append(voltages, make([]float64, 3*size)...) // closed gates open at their opening rate
	slope, rate := make([]float64, len(y)), make([]float64, len(y))
	for level := range isa.Each() {
		steady(0).Derive(0, y, slope, rate)
		for i, v := range voltages {
			opening, closing := textbook(v)
			for g := range opening {
				if at := (g+1)*size + i; !(math.Abs(slope[at]/opening[g]-1) < 1e-11 && math.Abs(rate[at]/(opening[g]+closing[g])-1) < 1e-11) {
					t.Errorf("%s, gate %d at %v mV: %v and %v, want %v and %v", level, g, v, slope[at], rate[at], opening[g], opening[g]+closing[g])
				}
			}
		}
	}
}

func run(method *ode.Method, y []float64, steps int) []float64 {
	stepper, next := ode.NewStepper(method, steady(18), len(y)/Variables), make([]float64, len(y))
	for range steps {
		stepper.Step(0, 0.02, y, next)
		y, next = next, y
	}
	return y
}

func TestEveryPathGivesTheBitsOfOneNeuron(t *testing.T) {
	for _, size := range []int{3, 8, Run, 3 * Run} {
		start := Resting(size)
		for i := range size {
			start[i] += float64(i) / 2
		}
		for _, method := range methods {
			want := make([]float64, len(start))
			for i := range size {
				for variable, x := range run(method, []float64{start[i], start[size+i], start[2*size+i], start[3*size+i]}, 150) {
					want[variable*size+i] = x
				}
			}
			for level := range isa.Each() {
				if got := run(method, slices.Clone(start), 150); !slices.Equal(got, want) {
					t.Errorf("%s, %d neurons on %s: got %v, want %v", method.Name, size, level, got, want)
				}
			}
		}
	}
}

func TestBackwardEulerSolvesItsEquationAtAnyStep(t *testing.T) {
	for _, h := range []float64{0.001, 0.05, 0.3, 1, 10} {
		system, y, next, slope := steady(18), Resting(1), Resting(1), Resting(1)
		stepper := ode.NewStepper(ode.BackwardEuler, system, 1)
		for range 300 {
			stepper.Step(0, h, y, next)
			system.Derive(0, next, slope, nil)
			for i := range y {
				if miss := next[i] - y[i] - h*slope[i]; !(math.Abs(miss) < 1e-7) {
					t.Fatalf("step %v from %v misses by %v", h, y, miss)
				}
			}
			y, next = next, y
		}
	}
}

func BenchmarkStep(b *testing.B) {
	const neurons, steps = 4 * Run, 1000
	for level := range isa.Each() {
		for _, method := range methods {
			b.Run(level.String()+"/"+method.Name, func(b *testing.B) {
				for b.Loop() {
					run(method, Resting(neurons), steps)
				}
				b.ReportMetric(float64(b.N)*neurons*steps/b.Elapsed().Seconds()/1e6, "Msteps/s")
			})
		}
	}
}
