// Package experiments is the contract between a kind of experiment and the
// rest of neurosweep. A kind declares its parameters and results once;
// validation, help, the JSON Schema, columns, summaries and figures derive
// from that declaration.
//
// A cell is one set of resolved parameter values, and a run is a cell and a
// seed. A run's results must depend on nothing else.
package experiments

import (
	"fmt"
	"math"
	"slices"
	"sync"
)

// Kind declares one kind of experiment. Name, Version, Results and Run are
// required. A Kind is used by pointer and does not change once in use.
type Kind struct {
	Name string
	// Version rises whenever a cell and seed would give another result.
	Version int
	// Title is one line. Doc is Markdown for the reference page: the model,
	// its conventions, limits and sources.
	Title, Doc string
	// Example is a whole experiment file, which `init` writes.
	Example string

	Params []Param
	// Results are the columns of a run. The first is the main result, which
	// `until` and default charts look at.
	Results []Result
	// Tables are what `record` can add to a run.
	Tables []Table

	// Resolve fills in derived defaults, brings values that mean the same to
	// one form, and checks parameters against each other, reporting through
	// [ParamErrorf]. It must be quick, and must leave a resolved cell as it is
	// when any one of its parameters counts as given.
	Resolve func(*Draft) error
	// SeedLimit is one past the largest seed that the cell accepts, or 0.
	SeedLimit func(*Cell) int64
	// Cost estimates one run of the cell from its parameters alone.
	Cost func(*Cell) Cost
	// Run computes every run of the batch, on many goroutines at once.
	// [EachRun] adapts a function of one run. If Run panics or returns an
	// error other than a stop, the runs at fault are found by splitting the
	// batch, and become failed rows.
	Run func(*Batch) error

	// Charts are the kind's natural pictures of a summary.
	Charts []Chart
	// Findings draws conclusions across the cells of a sweep.
	Findings func([]Summary) []Finding
	// Pictures draws one run from whichever of its tables were recorded.
	Pictures func(Recorded) []Figure
	// Explain gives the detail of one run that its tables do not hold.
	Explain func(cell *Cell, seed int64) (Detail, error)

	indexOnce  sync.Once
	paramIndex map[string]int
}

// Cost is what one run needs.
type Cost struct {
	// Nanos is the rough time on one core. Only ratios matter: the runner
	// calibrates it, and shards are balanced by it.
	Nanos float64
	// Bytes bounds the working memory of a batch that holds such a run.
	Bytes int64
	// Lanes is how many runs, of this cell or its neighbours, fill the vector
	// lanes. The runner hands out fewer only when no more are left.
	Lanes int
}

// CostOf is the kind's estimate, or a microsecond if it gives none.
func (k *Kind) CostOf(cell *Cell) Cost {
	if k.Cost == nil {
		return Cost{Nanos: 1000, Lanes: 1}
	}
	cost := k.Cost(cell)
	cost.Nanos, cost.Lanes = max(cost.Nanos, 1), max(cost.Lanes, 1)
	return cost
}

// ParamIndex is the position of the named parameter, or -1.
func (k *Kind) ParamIndex(name string) int {
	k.indexOnce.Do(func() {
		k.paramIndex = make(map[string]int, len(k.Params))
		for i := range k.Params {
			k.paramIndex[k.Params[i].Name] = i
		}
	})
	if i, ok := k.paramIndex[name]; ok {
		return i
	}
	return -1
}

// ResultIndex is the position of the named result, or -1.
func (k *Kind) ResultIndex(name string) int {
	for i := range k.Results {
		if k.Results[i].Name == name {
			return i
		}
	}
	return -1
}

// TableIndex is the position of the named table, or -1.
func (k *Kind) TableIndex(name string) int {
	return slices.IndexFunc(k.Tables, func(t Table) bool { return t.Name == name })
}

// Result declares a column of a run or of a recorded table.
type Result struct {
	// Name is the column's name, unit included: rate_hz.
	Name, Doc string
	// Label names the result on an axis, without the unit. It defaults to Name.
	Label string
	Type  Type
	Unit  Unit
	// Theory predicts the mean, or is NaN where there is no prediction.
	Theory func(*Cell) float64
	// LowerBoundIf names a Bool result. Where that is ever true, the mean of
	// this one is only a lower bound.
	LowerBoundIf string
	// StandardError names the result that holds this one's standard error
	// within a run, which gives a cell of one run its interval.
	StandardError string
	// Timed marks a measurement of time, which may differ between repeats.
	Timed bool
	// Minor results are left off the terminal's summary.
	Minor bool
}

// NoTheory is what [Result.Theory] returns where it predicts nothing.
func NoTheory() float64 { return math.NaN() }

// Table declares a recorded table. Its rows are also keyed by cell and seed.
type Table struct {
	Name, Doc string
	Columns   []Result
	// Counted says what N counts in `record: {NAME: N}`, such as "neurons".
	// The first column then numbers those from 0, and N keeps the numbers
	// below it. If it is empty, the table is only on or off.
	Counted string
	// Rows estimates one run's rows, given the count or [All].
	Rows func(cell *Cell, count int64) float64
}

// All is the count of a table that is recorded whole.
const All int64 = math.MaxInt64

// Check reports a mistake in the declaration itself.
func (k *Kind) Check() error {
	if k.Name == "" || k.Version < 1 || k.Run == nil || len(k.Results) == 0 {
		return fmt.Errorf("kind %q needs a Name, a Version of 1 or more, Results and Run", k.Name)
	}
	if len(k.Params) > maxParams {
		return fmt.Errorf("kind %s has more than %d parameters", k.Name, maxParams)
	}
	columns := []string{"cell", "seed", "error", "runs", "failed"}
	for i := range k.Params {
		p := &k.Params[i]
		columns = append(columns, p.Column())
		if p.Type < Bool || p.Type > File {
			return fmt.Errorf("kind %s: parameter %s needs the Type Bool, Int, Float, Text or File", k.Name, p.Name)
		}
		if _, err := p.Accept(p.Default); err != nil {
			return fmt.Errorf("kind %s: default of %s: %w", k.Name, p.Name, err)
		}
	}
	for _, r := range k.Results {
		columns = append(columns, r.Name)
		if r.Type < Bool || r.Type > IntList || r.Type == File {
			return fmt.Errorf("kind %s: result %s needs the Type Bool, Int, Float, Text or IntList", k.Name, r.Name)
		}
	}
	slices.Sort(columns)
	for i := 1; i < len(columns); i++ {
		if columns[i] == columns[i-1] {
			return fmt.Errorf("kind %s has two columns named %s", k.Name, columns[i])
		}
	}
	return nil
}
