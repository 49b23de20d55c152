package gates

import (
	"context"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/kindtest"
	"github.com/neurosweep/neurosweep/experiments/separability"
)

type params = kindtest.Params

func TestAllTablesUpToFourInputs(t *testing.T) {
	for arity, want := range map[int]int{1: 4, 2: 14, 3: 104, 4: 1882} {
		out, count := kindtest.Run(t, Kind, params{"arity": arity}, 1<<(1<<arity)), 0
		for table := range out.Rows {
			weights, threshold := out.Column("weights").IntLists[table], out.Column("threshold").Ints[table]
			realizable, neurons := out.Column("realizable").Bools[table], out.Column("neurons").Ints[table]
			if realizable != (neurons == 1) || realizable != (len(weights) == arity) || realizable == (threshold == experiments.NullInt) {
				t.Fatalf("table %d of arity %d: realizable %v, weights %v, threshold %d, neurons %d", table, arity, realizable, weights, threshold, neurons)
			}
			if !realizable {
				continue
			}
			count++
			for pattern := range 1 << arity {
				var sum int64
				for k, weight := range weights {
					if pattern&(1<<k) != 0 {
						sum += weight
					}
				}
				if (sum >= threshold) != (table&(1<<pattern) != 0) {
					t.Fatalf("table %d of arity %d: %v and %d are wrong on pattern %d", table, arity, weights, threshold, pattern)
				}
			}
		}
		if count != want {
			t.Errorf("arity %d: %d tables are realizable, want %d", arity, count, want)
		}
	}
}

func TestNamedGates(t *testing.T) {
	for _, test := range []struct {
		params             params
		weights            []int64
		threshold, neurons int64
	}{
		{params{"gate": "and"}, []int64{1, 1}, 2, 1},
		{params{"gate": "or"}, []int64{1, 1}, 1, 1},
		{params{"gate": "nand"}, []int64{-1, -1}, -1, 1},
		{params{"gate": "nor", "arity": 3}, []int64{-1, -1, -1}, 0, 1},
		{params{"gate": "not"}, []int64{-1}, 0, 1},
		{params{"gate": "identity", "arity": 2}, []int64{1, 0}, 1, 1},
		{params{"gate": "2"}, []int64{1, -1}, 1, 1},
		{params{"gate": "232", "arity": 3}, []int64{1, 1, 1}, 2, 1}, // the majority
		{params{"gate": "and", "arity": 12}, slices.Repeat([]int64{1}, 12), 12, 1},
		{params{"gate": "xor"}, nil, experiments.NullInt, 3},
		{params{"gate": "xnor", "arity": 10}, nil, experiments.NullInt, 11},
	} {
		out := kindtest.Run(t, Kind, test.params, 1)
		weights, threshold, neurons := out.Column("weights").IntLists[0], out.Column("threshold").Ints[0], out.Column("neurons").Ints[0]
		if !slices.Equal(weights, test.weights) || threshold != test.threshold || neurons != test.neurons {
			t.Errorf("%v: got weights %v, threshold %d and %d neurons", test.params, weights, threshold, neurons)
		}
	}
}

func TestTheQuickCountIsThatOfTheNetwork(t *testing.T) {
	var judge separability.Judge
	rapid.Check(t, func(t *rapid.T) {
		arity := rapid.IntRange(byteArity, maxTableArity).Draw(t, "arity")
		c := coverOf(arity)
		table := rapid.Uint64().Draw(t, "seed") * 0x9e3779b97f4a7c15 & c.all
		net, err := design(context.Background(), &judge, tableFunction(arity, table))
		if size, correct := c.size(table); err != nil || !correct || c.ordinary(table) && size != int64(len(net.hidden)+1) {
			t.Fatalf("table %#x: %d neurons (correct: %v), but the network is %v (%v)", table, size, correct, net, err)
		}
	})
}

func TestEveryNeuronIsFoundAgain(t *testing.T) {
	var judge separability.Judge
	rapid.Check(t, func(t *rapid.T) {
		n := neuron{rapid.SliceOfN(rapid.Int64Range(-30, 30), 5, maxTableArity).Draw(t, "weights"), rapid.Int64Range(-30, 30).Draw(t, "threshold")}
		f := function{len(n.weights), n.fires}
		if net, err := design(context.Background(), &judge, f); err != nil || net.hidden != nil || coverOf(f.arity).ordinary(f.table()) {
			t.Fatalf("got %v (%v)", net, err)
		}
	})
}

func TestLimits(t *testing.T) {
	if limit := Kind.SeedLimit(kindtest.Cell(t, Kind, params{"arity": 5})); limit != 1<<32 {
		t.Errorf("five inputs have %d tables", limit)
	}
	for want, given := range map[string]params{"0 to 15": {"gate": "16"}, "name a gate": {"arity": 7}} {
		if _, err := Kind.CellOf(given); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", given, err, want)
		}
	}
}

func TestExplainShowsTheNetworkAndWhyOneNeuronFails(t *testing.T) {
	detail, err := Kind.Explain(kindtest.Cell(t, Kind, nil), 6)
	if err != nil || len(detail.Findings) != 2 || len(detail.Findings[0].Rows) != 3 || len(detail.Findings[1].Rows) != 4 || len(detail.Figures) != 1 {
		t.Errorf("got %+v (%v)", detail, err)
	}
}

func BenchmarkFiveInputs(b *testing.B) {
	span := experiments.Span{Cell: kindtest.Cell(b, Kind, params{"arity": 5}), Count: 1 << 14}
	var batch experiments.Batch
	for b.Loop() {
		span.Seed = (span.Seed + 0x9e378000) & (1<<32 - 1)
		batch.Reset(context.Background(), nil, []experiments.Span{span})
		if err := run(&batch); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*span.Count), "ns/table")
}
