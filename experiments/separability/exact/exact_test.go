package exact

import (
	"context"
	"math/big"
	"math/bits"
	"testing"

	"pgregory.net/rapid"

	"github.com/neurosweep/neurosweep/experiments/dataset"
)

func expectSolution(t rapid.TB, a [][]*big.Int, b []*big.Int) {
	x, err := solve(context.Background(), func(i, k int) *big.Int { return a[i][k] }, b)
	if err != nil || x.denominator.Sign() <= 0 {
		t.Fatalf("got %v (%v)", x, err)
	}
	for i, row := range a {
		rest := new(big.Int).Mul(b[i], x.denominator)
		for k, entry := range row {
			rest.Sub(rest, new(big.Int).Mul(entry, x.numerators[k]))
		}
		if rest.Sign() != 0 {
			t.Fatalf("equation %d is off by %v", i, rest)
		}
	}
}

func TestSolveSatisfiesEveryEquation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, longest := rapid.IntRange(1, 11).Draw(t, "n"), rapid.UintRange(0, 300).Draw(t, "longest")
		// An even matrix plus odd entries in a permutation has an odd determinant.
		even := rapid.Custom(func(t *rapid.T) *big.Int {
			return new(big.Int).Lsh(big.NewInt(rapid.Int64().Draw(t, "x")), 1+rapid.UintRange(0, longest).Draw(t, "shift"))
		})
		a := rapid.SliceOfN(rapid.SliceOfN(even, n, n), n, n).Draw(t, "a")
		for i, row := range a {
			row[(i+2)%n].Add(row[(i+2)%n], big.NewInt(1))
		}
		expectSolution(t, a, rapid.SliceOfN(even, n, n).Draw(t, "b"))
	})
}

func TestSolveGetsPastPrimesThatDivideTheDeterminant(t *testing.T) {
	product := big.NewInt(int64(firstPrime * firstPrime.next()))
	expectSolution(t, [][]*big.Int{{product, big.NewInt(1)}, {new(big.Int), big.NewInt(3)}}, []*big.Int{big.NewInt(5), big.NewInt(-7)})
}

func TestBothRulesCountTheThresholdFunctions(t *testing.T) {
	for _, greedy := range []int{0, 1000} {
		count := 0
		for table := range 256 {
			set := dataset.TruthTable(3, func(pattern int) bool { return table>>pattern&1 == 1 })
			v, err := newSearch(set, []int{0, 3, 1, 70, 0, 0, -5, bits.OnesCount(uint(table))}).run(context.Background(), -1, greedy)
			if err != nil {
				t.Fatal(err)
			}
			if v.Support == nil {
				count++
			}
		}
		if count != 104 {
			t.Errorf("with %d greedy pivots, %d tables of three inputs are separable, want 104", greedy, count)
		}
	}
}
