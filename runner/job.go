package runner

import (
	"cmp"
	"math"
	"slices"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/seeds"
	"github.com/neurosweep/neurosweep/results/store"
	"github.com/neurosweep/neurosweep/runner/spec"
)

// job is what this process has to do for one experiment. Once the pool runs,
// its lock guards the job.
type job struct {
	*spec.Experiment
	plan  *store.Plan
	rule  *stopRule // nil without `until`
	cells []cellState
	rounds

	writer *store.Writer

	// open counts the cells that have runs missing or under way.
	open         int
	runs, failed int64
	// spent is the measured core time of runs declared to take declared.
	spent, declared float64
	// charged is spent plus the estimates of the batches under way.
	charged float64
}

// cellState is the progress of one cell.
type cellState struct {
	*experiments.Cell
	cost experiments.Cost
	// missing is what has yet to be handed out; only seeds below look may be.
	missing seeds.Set
	look    int64
	// level counts this shard's seeds that are stored or handed out, flying
	// those under way, and left those still expected to be computed.
	level, flying, left int64
	// spent is the core time that timed runs took.
	spent float64
	timed int64
}

func newJob(experiment *spec.Experiment, notes Notes) (*job, error) {
	plan, err := planOf(experiment, notes)
	if err != nil {
		return nil, err
	}
	j := &job{Experiment: experiment, plan: plan, cells: make([]cellState, len(experiment.Cells))}
	j.rule = newStopRule(experiment.Until, experiment.Kind, plan.Seeds)
	for i, cell := range experiment.Cells {
		j.cells[i] = cellState{Cell: cell, cost: j.Kind.CostOf(cell), look: plan.Seeds.To}
	}
	return j, nil
}

// subtract takes what the folder holds from each cell's missing seeds.
func (j *job) subtract(folder *store.Folder) error {
	for i := range j.cells {
		c := &j.cells[i]
		if done := storedWhole(folder, c.ID, j.Record, j.recorded()); len(done) > 0 {
			c.level += c.missing.Count()
			c.own(c.missing.Minus(done))
			c.level -= c.left
		}
	}
	if j.rule == nil {
		return nil
	}
	return j.resumeLooks(folder)
}

func (c *cellState) own(missing seeds.Set) { c.missing, c.left = missing, missing.Count() }

// recorded is the seeds whose tables are wanted.
func (j *job) recorded() seeds.Range {
	return seeds.Range{From: j.Seeds.From, To: j.Seeds.From + j.RecordSeeds}
}

// storedWhole is the runs of a cell that are stored with every wanted table.
func storedWhole(folder *store.Folder, cell int64, record []int64, recorded seeds.Range) seeds.Set {
	stored := folder.Stored(cell)
	for table, count := range record {
		if count > 0 && len(stored) > 0 {
			stored = stored.Minus(seeds.Set{recorded}.Minus(folder.Recorded(table, cell, count)))
		}
	}
	return stored
}

func (j *job) resumeLooks(folder *store.Folder) error {
	summaries, err := folder.Summaries(j.Cells)
	if err != nil {
		return err
	}
	for i := range j.cells {
		c, stat := &j.cells[i], summaries[i].Stats[j.rule.Result]
		c.look = j.rule.resume(folder.Stored(c.ID))
		if len(c.missing) > 0 && !c.ready() {
			j.judge(c, stat)
		} else {
			c.expect(j.rule.expect(summaries[i].Runs, stat))
		}
	}
	return nil
}

// judge ends a cell that has reached its look, or sets it the next one.
func (j *job) judge(c *cellState, stat experiments.Stat) {
	if j.rule.met(stat) {
		c.own(nil)
		return
	}
	runs := c.look - j.Seeds.From
	c.look = j.rule.lookFrom(c.look + 1)
	c.expect(j.rule.expect(runs, stat))
}

func (c *cellState) expect(end int64) {
	c.left = countWithin(c.missing, seeds.Range{To: max(end, c.look)})
}

func (c *cellState) ready() bool { return len(c.missing) > 0 && c.missing[0].From < c.look }

// queueCells puts dear cells first in each round, so that the sweep ends on
// small pieces. Cells that are alike keep the file's order.
func (j *job) queueCells() {
	j.queue = make([]*cellState, 0, len(j.cells))
	for i := range j.cells {
		if len(j.cells[i].missing) > 0 {
			j.queue = append(j.queue, &j.cells[i])
		}
	}
	slices.SortStableFunc(j.queue, func(a, b *cellState) int {
		return cmp.Or(math.Ilogb(b.cost.Nanos)-math.Ilogb(a.cost.Nanos), b.cost.Lanes-a.cost.Lanes)
	})
	j.open = len(j.queue)
}

// nanos is the best estimate of one run's core time.
func (j *job) nanos(c *cellState) float64 {
	if c.timed > 0 {
		return c.spent / float64(c.timed)
	}
	if j.declared > 0 {
		return c.cost.Nanos * j.spent / j.declared
	}
	return c.cost.Nanos
}

// measure shares the core time of a task among its cells, as estimated.
func (j *job) measure(t *task, nanos float64) {
	for i, piece := range t.pieces {
		count := t.spans[i].Count
		piece.cell.spent += nanos * piece.nanos / t.nanos
		piece.cell.timed += int64(count)
		j.declared += piece.cell.cost.Nanos * float64(count)
	}
	j.spent += nanos
}

// complete notes that a task's runs are stored.
func (j *job) complete(t *task, failed int) {
	j.runs += int64(t.rows)
	j.failed += int64(failed)
	j.rowLimit = min(max(j.rowLimit, slowStart*t.rows), maxBatchRows)
	for i, piece := range t.pieces {
		c, count := piece.cell, int64(t.spans[i].Count)
		c.flying -= count
		c.left -= count
		if c.flying > 0 || c.ready() {
			continue
		}
		if len(c.missing) > 0 {
			j.judge(c, j.writer.Stat(c.Cell, j.rule.Result))
		}
		if len(c.missing) == 0 {
			j.open--
		}
	}
}
