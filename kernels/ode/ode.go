// Package ode has the methods that integrate a neuron's equations, each
// written once for any model and any number of neurons side by side.
package ode

import (
	"math"
	"slices"
)

// System is a model in which each variable obeys dy/dt = source - rate·y. The
// first variable is the voltage. Its source and rate depend on time and the
// other variables, and theirs on the voltage alone.
//
// A state holds the first variable of every neuron, then the second, and so on.
type System interface {
	Variables() int
	// Derive sets dy/dt and, unless it is nil, the rate, which is positive.
	Derive(t float64, y, slope, rate []float64)
}

// Method is a way to take a step.
type Method struct {
	Name string
	step func(s *Stepper, t, h float64, from, to []float64)

	// Butcher's tableau: stage i+1 starts from the slopes before it, weighted by stages[i].
	stages  [][]float64
	weights []float64
	// errors weigh the slopes into the difference from a solution of lower order.
	errors []float64
}

// The methods.
var (
	Euler = &Method{Name: "euler", step: (*Stepper).explicit, weights: []float64{1}}
	// RK2 is the midpoint rule.
	RK2 = &Method{Name: "rk2", step: (*Stepper).explicit, stages: [][]float64{{0.5}}, weights: []float64{0, 1}}
	RK4 = &Method{Name: "rk4", step: (*Stepper).explicit,
		stages: [][]float64{{0.5}, {0, 0.5}, {0, 0, 1}}, weights: []float64{1. / 6, 1. / 3, 1. / 3, 1. / 6}}
	// RK45 is the Dormand–Prince pair of orders 5 and 4.
	RK45 = &Method{Name: "rk45", step: (*Stepper).explicit,
		stages: [][]float64{
			{1. / 5},
			{3. / 40, 9. / 40},
			{44. / 45, -56. / 15, 32. / 9},
			{19372. / 6561, -25360. / 2187, 64448. / 6561, -212. / 729},
			{9017. / 3168, -355. / 33, 46732. / 5247, 49. / 176, -5103. / 18656},
		},
		weights: []float64{35. / 384, 0, 500. / 1113, 125. / 192, -2187. / 6784, 11. / 84},
		errors:  []float64{71. / 57600, 0, -71. / 16695, 71. / 1920, -17253. / 339200, 22. / 525, -1. / 40},
	}
	BackwardEuler = &Method{Name: "backward-euler", step: (*Stepper).implicit}
	// ExponentialEuler is exact while the sources and rates stay as they start.
	ExponentialEuler = &Method{Name: "exponential-euler", step: (*Stepper).exponential}
)

// Named is the method of that name, or nil.
func Named(name string) *Method {
	for _, m := range []*Method{Euler, BackwardEuler, ExponentialEuler, RK2, RK4, RK45} {
		if m.Name == name {
			return m
		}
	}
	return nil
}

// Stepper applies a method to a system, and owns the memory for that.
type Stepper struct {
	// Evaluations counts the calls of Derive.
	Evaluations int64

	method      *Method
	system      System
	slopes      [][]float64
	rate, stage []float64
	searches    []search
}

// NewStepper prepares for states of so many neurons.
func NewStepper(m *Method, system System, neurons int) *Stepper {
	size, slopes := neurons*system.Variables(), max(len(m.weights), len(m.errors), 1)
	buffers := slices.AppendSeq(make([][]float64, 0, slopes+2), slices.Chunk(Aligned((slopes+2)*size), size))
	return &Stepper{method: m, system: system, rate: buffers[0], stage: buffers[1], slopes: buffers[2:]}
}

// Aligned is n zeros. If n is a multiple of 8 they start on a cache line, as
// Go aligns a size that is a power of two.
func Aligned(n int) []float64 {
	capacity := 1
	for capacity < n {
		capacity *= 2
	}
	return make([]float64, n, capacity)
}

// Step takes the state at time t to that at t + h. The two must not overlap.
func (s *Stepper) Step(t, h float64, from, to []float64) { s.method.step(s, t, h, from, to) }

func (s *Stepper) derive(t float64, y, slope, rate []float64) {
	s.Evaluations++
	s.system.Derive(t, y, slope, rate)
}

func (s *Stepper) explicit(t, h float64, from, to []float64) {
	s.derive(t, from, s.slopes[0], nil)
	for i, weights := range s.method.stages {
		share := s.combine(s.stage, from, h, weights)
		s.derive(math.FMA(share, h, t), s.stage, s.slopes[i+1], nil)
	}
	s.combine(to, from, h, s.method.weights)
}

// combine sets dst to y + h·Σ weight·slope, and returns the sum of the weights.
func (s *Stepper) combine(dst, y []float64, h float64, weights []float64) (sum float64) {
	for i, weight := range weights {
		if weight != 0 {
			addScaled(dst, y, s.slopes[i], h*weight)
			y, sum = dst, sum+weight
		}
	}
	return sum
}

func (s *Stepper) exponential(t, h float64, from, to []float64) {
	s.derive(t, from, s.slopes[0], s.rate)
	relax(to, from, s.slopes[0], s.rate, h)
}

// Error estimates the error of the last step of [RK45], which ended at time t
// in the state y. It is the largest over the variables, relative to 1 + |y|.
func (s *Stepper) Error(t, h float64, y []float64) (worst float64) {
	s.derive(t, y, s.slopes[len(s.slopes)-1], nil)
	clear(s.stage)
	s.combine(s.stage, s.stage, h, s.method.errors)
	for i, e := range s.stage {
		worst = max(worst, math.Abs(e)/(1+math.Abs(y[i])))
	}
	return worst
}
