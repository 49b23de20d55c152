package shard

import (
	"cmp"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestShardsCoverEverySeedOnce(t *testing.T) {
	work := rapid.Custom(func(t *rapid.T) Work {
		from := rapid.Int64Range(0, 1<<61).Draw(t, "from")
		return Work{
			From: from, To: from + rapid.Int64Range(1, 1e12).Draw(t, "count"),
			Nanos: rapid.Float64Range(1, 1e12).Draw(t, "nanos"),
			Lanes: rapid.Int64Range(1, 64).Draw(t, "lanes"),
			Whole: rapid.Bool().Draw(t, "whole"),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		cells := rapid.SliceOfN(work, 1, 6).Draw(t, "cells")
		count := rapid.IntRange(1, 9).Draw(t, "shards")
		owned := make([][][2]int64, len(cells))
		for index := range count {
			Shard{index, count}.Own(cells, func(cell int, from, to int64) {
				owned[cell] = append(owned[cell], [2]int64{from, to})
			})
		}
		for i, w := range cells {
			slices.SortFunc(owned[i], func(a, b [2]int64) int { return cmp.Compare(a[0], b[0]) })
			next := w.From
			for _, r := range owned[i] {
				if r[0] != next || r[1] <= r[0] || (r[1] != w.To && w.Whole) {
					t.Fatalf("%+v was cut into %v", w, owned[i])
				}
				next = r[1]
			}
			if next != w.To {
				t.Fatalf("%+v was cut into %v", w, owned[i])
			}
		}
	})
}

func TestSixteenShardsAreBalanced(t *testing.T) {
	// Each group is cells alike, whose true cost is wrong times the estimate.
	type group struct {
		cells, seeds int64
		nanos, wrong float64
	}
	for name, groups := range map[string][]group{
		"one cell":                 {{1, 1e6, 50, 1}},
		"one dear cell":            {{99, 1000, 1e3, 1}, {1, 1000, 1e6, 1}},
		"a dear cell thought fair": {{99, 1000, 1e3, 1}, {1, 1000, 1e3, 1000}},
		"one-seed cells":           {{1e4, 1, 1e3, 1}},
		"a few long runs":          {{3, 1, 4e9, 1}, {19, 1e7, 400, 1}},
		"kinds misjudged":          {{19, 1e6, 50, 5}, {5, 64, 1e7, 0.3}, {400, 1, 1e6, 2}},
	} {
		var cells []Work
		var truth []float64
		for _, g := range groups {
			for range g.cells {
				cells = append(cells, Work{To: g.seeds, Nanos: g.nanos, Lanes: 8})
				truth = append(truth, g.nanos*g.wrong)
			}
		}
		costs, mean := make([]float64, 16), 0.0
		for i := range costs {
			Shard{i, 16}.Own(cells, func(cell int, from, to int64) { costs[i] += truth[cell] * float64(to-from) })
			mean += costs[i] / 16
		}
		if ratio := slices.Max(costs) / mean; ratio > 1.15 {
			t.Errorf("%s: the dearest shard costs %.2f times the mean", name, ratio)
		}
	}
}

func TestParse(t *testing.T) {
	if s, err := Parse("3/16"); err != nil || s != (Shard{3, 16}) {
		t.Errorf("got %v, %v", s, err)
	}
	for _, text := range []string{"", "3", "16/16", "-1/4", "0/0", "a/b", "1/2/3", "0/1000000"} {
		if _, err := Parse(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
