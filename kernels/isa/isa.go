// Package isa chooses the instruction set on which kernels run. Every level
// gives the same bits.
package isa

import (
	"fmt"
	"iter"
	"os"
	"slices"
	"strings"

	"github.com/klauspost/cpuid/v2"
)

// Level is an instruction set. Each includes those before it.
type Level uint8

// The levels that kernels are built for.
const (
	Portable Level = iota // plain Go
	AVX2                  // with FMA, BMI1, BMI2, LZCNT and POPCNT
	AVX512                // F, DQ, BW, VL and CD, as on every CPU since Skylake-SP
)

// Variable is the environment variable that caps the level.
const Variable = "NEUROSWEEP_ISA"

var (
	names                 = []string{"portable", "avx2", "avx512"}
	current, settingError = choose(os.Getenv(Variable), supported())
)

func (l Level) String() string { return names[l] }

// Current is the level in use.
func Current() Level { return current }

// Err reports a value of [Variable] that names no level.
func Err() error { return settingError }

// Each makes every level up to the current one current in turn, lowest first.
// It is for tests and benchmarks, which must not run in parallel with others.
func Each() iter.Seq[Level] {
	return func(yield func(Level) bool) {
		best := current
		defer func() { current = best }()
		for level := Portable; level <= best; level++ {
			if current = level; !yield(level) {
				return
			}
		}
	}
}

func supported() Level {
	switch {
	case !cpuid.CPU.Supports(cpuid.AVX2, cpuid.FMA3, cpuid.BMI1, cpuid.BMI2, cpuid.LZCNT, cpuid.POPCNT):
		return Portable
	case !cpuid.CPU.Supports(cpuid.AVX512F, cpuid.AVX512DQ, cpuid.AVX512BW, cpuid.AVX512VL, cpuid.AVX512CD):
		return AVX2
	}
	return AVX512
}

func choose(setting string, best Level) (Level, error) {
	name := strings.ToLower(strings.TrimSpace(setting))
	if name == "" {
		return best, nil
	}
	limit := slices.Index(names, name)
	if limit < 0 {
		return best, fmt.Errorf("%s is %q; set it to one of %s", Variable, setting, strings.Join(names, ", "))
	}
	return min(best, Level(limit)), nil
}
