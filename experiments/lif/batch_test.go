package lif

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/kindtest"
)

func drawParams(t *rapid.T) params {
	pick := func(name string, values ...any) any { return rapid.SampledFrom(values).Draw(t, name) }
	p := params{}
	for _, choices := range [][]any{
		{"method", "auto", "exact", "euler", "backward-euler", "rk2", "rk4"},
		{"neurons", 1, 1, 3, 17, 100}, {"duration", 50, 31.5, 80}, {"dt", 0.5, 0.25}, {"warmup", nil, 0, 20},
		{"tau", 10, 3}, {"v_rest", 0, 17}, {"v_reset", 0, 12}, {"refractory", 0, 2, 20},
		{"current", 18, 10, 200}, {"current_spread", 0, 9}, {"pulse_start", 0, 7}, {"pulse_end", nil, 20, 500},
		{"noise", 0, 0, 4}, {"ac_amplitude", 0, 0, 9}, {"ac_frequency", 50, 333},
	} {
		p[choices[0].(string)] = pick(choices[0].(string), choices[1:]...)
	}
	return p
}

func TestNeighboursInABatchChangeNothing(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		var spans []experiments.Span
		for i := range rapid.IntRange(2, 5).Draw(rt, "cells") {
			spans = append(spans, experiments.Span{Cell: kindtest.Cell(t, Kind, drawParams(rt)), Seed: int64(10 * i), Count: 2, Record: []int64{20, experiments.All, 2}})
		}
		together := kindtest.RunSpans(t, 2, spans...)
		for _, span := range spans {
			row := span.Row + 1
			span.Seed, span.Count = span.Seed+1, 1
			alone := kindtest.RunSpans(t, 1, span)
			for i := range alone.Columns {
				if got, want := together.Columns[i].Value(row), alone.Columns[i].Value(0); got != want {
					rt.Fatalf("%s is %v, and %v alone", Kind.Results[i].Name, got, want)
				}
			}
			got, want := sortedRows(together.Recorded(span.Cell, span.Seed)), sortedRows(alone.Recorded(span.Cell, span.Seed))
			for name := range want {
				if !slices.EqualFunc(got[name], want[name], func(a, b []float64) bool { return allNear(a, b, 0) }) {
					rt.Fatalf("%s differ", name)
				}
			}
		}
	})
}

func meanOfSome(values []float64) float64 {
	return stat.Mean(slices.DeleteFunc(slices.Clone(values), math.IsNaN), nil)
}

func TestStatisticsFollowFromTheSpikes(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		o := record(t, drawParams(rt), experiments.All, experiments.All, 0)
		warmup, nan := o.cell.Float("warmup"), math.NaN()
		trains := make([][]float64, o.cell.Int("neurons"))
		for _, row := range o.tables["spikes"] {
			trains[int(row[0])] = append(trains[int(row[0])], row[1])
		}
		var rates, cvs, means []float64
		for i, train := range trains {
			late := slices.DeleteFunc(slices.Clone(train), func(time float64) bool { return time <= warmup && warmup > 0 })
			intervals := []float64{}
			for k := 1; k < len(late); k++ {
				intervals = append(intervals, late[k]-late[k-1])
			}
			mean, sd := stat.PopMeanStdDev(intervals, nil)
			if len(intervals) < 2 {
				sd = nan
			} else if math.IsNaN(sd) {
				sd = 0
			}
			rate := 1000 * float64(len(late)) / (o.cell.Float("duration") - warmup)
			rates, cvs, means = append(rates, rate), append(cvs, sd/mean), append(means, mean)
			want := []float64{float64(i), float64(len(train)), rate, sd / mean, append(train, nan)[0]}
			if got := o.tables["neurons"][i][:len(want)]; !allNear(got, want, 1e-9) {
				rt.Fatalf("got %v, want %v", got, want)
			}
		}
		first := nan
		if spikes := o.spikes(); spikes != nil {
			first = slices.Min(spikes)
		}
		for name, want := range map[string]float64{
			"rate_hz": stat.Mean(rates, nil), "rate_se_hz": stat.StdErr(stat.StdDev(rates, nil), float64(len(rates))),
			"spikes": float64(len(o.spikes())), "cv_isi": meanOfSome(cvs), "isi_ms": meanOfSome(means), "first_spike_ms": first,
		} {
			if !near(o.Mean(name), want, 1e-9) {
				rt.Fatalf("%s is %v, want %v", name, o.Mean(name), want)
			}
		}
	})
}

func TestEventsAreTheLimitOfTheGrid(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		p := with(drawParams(rt), params{"noise": 0, "ac_amplitude": 0, "neurons": 3, "current": 18.1, "dt": 2e-4})
		events := record(t, with(p, params{"method": "event"}), experiments.All, 0, 0).spikes()
		if grid := record(t, with(p, params{"method": "exact"}), experiments.All, 0, 0).spikes(); len(grid) < 100 && !allNear(grid, events, 0.03) {
			rt.Fatalf("events %v, grid %v", events, grid)
		}
	})
}

func TestSameBitsEverywhere(t *testing.T) {
	kindtest.SameEverywhere(t, Kind, 2,
		params{"neurons": 30000, "current_spread": 9},
		params{"neurons": 5000, "duration": 100, "method": "rk4", "current_spread": 9, "refractory": 2},
		params{"neurons": 101, "duration": 100, "noise": 5, "pulse_start": 3, "pulse_end": 70, "current_spread": 3},
		params{"duration": 2000, "noise": 1, "ac_amplitude": 9, "ac_frequency": 33},
		params{"duration": 2000, "method": "euler", "ac_amplitude": 9, "ac_frequency": 33})
}

func TestOnePopulationHasTheSameSpikesOnEveryCore(t *testing.T) {
	p := params{"neurons": 9000, "duration": 150, "noise": 4, "current": 10, "current_spread": 3}
	one := record(t, p, experiments.All, 0, 0)
	many := kindtest.RunSpans(t, 4, one.Spans...)
	if !reflect.DeepEqual(sortedRows(many.Recorded(one.cell, 0)), one.tables) || !reflect.DeepEqual(many.Columns, one.Columns) {
		t.Error("the spikes or results differ")
	}
	counts := make([]float64, 9000)
	for _, row := range one.tables["spikes"] {
		if row[1] > 15 {
			counts[int(row[0])] += 1000. / 135
		}
	}
	if mean, sd := stat.MeanStdDev(counts, nil); !near(one.Mean("rate_hz"), mean, 1e-9) || !near(one.Mean("rate_se_hz"), stat.StdErr(sd, 9000), 1e-9) {
		t.Errorf("got %v, want %v and deviation %v", one.Columns[:2], mean, sd)
	}
}

// impatient stops a batch at its first sign of life.
type impatient struct {
	experiments.Host
	stop func()
}

func (h impatient) Progress(float64)                                           { h.stop() }
func (h impatient) Record(int, *experiments.Cell, int64, []experiments.Column) { h.stop() }
func (impatient) Borrow(int) int                                               { return 0 }

func TestEndlessRunsReportProgressAndStop(t *testing.T) {
	for _, span := range []experiments.Span{
		{Cell: kindtest.Cell(t, Kind, params{"duration": 1e11, "noise": 1})},
		{Cell: kindtest.Cell(t, Kind, params{"neurons": 1e12})},
		{Cell: kindtest.Cell(t, Kind, params{"duration": 1e12}), Record: []int64{1, 0, 0}},
		{Cell: kindtest.Cell(t, Kind, params{"duration": 1e12}), Record: []int64{0, 0, 1}},
	} {
		ctx, stop := context.WithCancel(t.Context())
		var b experiments.Batch
		span.Count = 1
		if b.Reset(ctx, impatient{stop: stop}, []experiments.Span{span}); !errors.Is(Kind.Run(&b), context.Canceled) {
			t.Errorf("%v did not stop", span.Cell.Values)
		}
	}
}

func BenchmarkRuns(b *testing.B) {
	spread := params{"current": 20, "current_spread": 10, "refractory": 2, "method": "exact"}
	for _, c := range []struct {
		p     params
		seeds int
	}{
		{params{"neurons": 1e3}, 1}, {params{"neurons": 1e4, "duration": 1000, "noise": 5}, 1},
		{params{"neurons": 1e5, "duration": 10}, 1}, {params{"neurons": 1e5, "duration": 10, "noise": 5}, 1},
		{params{"neurons": 1e5, "method": "event"}, 1}, {params{"duration": 100, "noise": 5}, 9600},
	} {
		b.Run(fmt.Sprint(c.p), func(b *testing.B) {
			cell := kindtest.Cell(b, Kind, with(spread, c.p))
			for b.Loop() {
				kindtest.RunSpans(b, 1, experiments.Span{Cell: cell, Count: c.seeds})
			}
			neurons := float64(b.N * c.seeds * cell.Int("neurons"))
			b.ReportMetric(neurons*cell.Float("duration")/cell.Float("dt")/b.Elapsed().Seconds()/1e9, "Gsteps/s")
			b.ReportMetric(b.Elapsed().Seconds()*1e9/neurons, "ns/neuron")
		})
	}
}
