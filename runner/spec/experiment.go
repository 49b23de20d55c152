package spec

import (
	"math"
	"slices"
	"strings"

	"github.com/neurosweep/neurosweep/experiments"
)

var experimentKeys = []string{"kind", "seeds", "params", "cases", "until", "keep", "record"}

// readExperiment reads everything but the cells, whose grids it only counts.
func readExperiment(entry field, kinds []*experiments.Kind) (*Experiment, []grid, error) {
	kind, err := kindOf(entry, kinds)
	if err != nil {
		return nil, nil, err
	}
	e := &Experiment{Name: entry.key.text, Kind: kind, source: entry}
	keys, err := e.readKeys()
	if err != nil {
		return nil, nil, err
	}
	for _, read := range []func(map[string]*node) error{e.readSeeds, e.readUntil, e.readRecord, e.readKeep} {
		if err := read(keys); err != nil {
			return nil, nil, err
		}
	}
	grids, err := e.readGrids(keys["params"], keys["cases"])
	return e, grids, err
}

func kindOf(entry field, kinds []*experiments.Kind) (*experiments.Kind, error) {
	name := entry.value.get("kind")
	if name != nil && name.shape == scalar {
		kind, err := FindKind(kinds, name.text)
		if err != nil {
			return nil, name.errorf("%w", err)
		}
		return kind, nil
	}
	if name != nil {
		return nil, name.errorf("kind must be one name, and this is %s; `neurosweep kinds` lists them", name.describe())
	}
	if find(experimentKeys, entry.key.text) >= 0 {
		return nil, entry.key.errorf("%s stands where an experiment's name belongs; indent it below a line `NAME:`", quote(entry.key.text))
	}
	for _, f := range entry.value.fields {
		if nearest(f.key.text, experimentKeys) == "kind" {
			return nil, f.key.errorf("unknown key %s in %s%s", quote(f.key.text), entry.key.text, hintForKey(f.key.text, experimentKeys))
		}
	}
	return nil, entry.key.errorf("%s needs `kind: NAME` indented below it; `neurosweep kinds` lists the names", entry.key.text)
}

func (e *Experiment) readKeys() (map[string]*node, error) {
	params := paramNames(e.Kind)
	for _, f := range e.source.value.fields {
		if find(experimentKeys, f.key.text) >= 0 {
			continue
		}
		if find(params, f.key.text) >= 0 {
			return nil, f.key.errorf("%s is a parameter; indent it below `params:`", quote(f.key.text))
		}
		if f.value.get("kind") != nil {
			return nil, f.key.errorf("the experiment %s is inside %s; indent the two names alike", quote(f.key.text), e.Name)
		}
	}
	return e.source.value.keys(e.Name, experimentKeys...)
}

func (e *Experiment) readSeeds(keys map[string]*node) (err error) {
	e.Seeds.Count = 1
	switch n := keys["seeds"]; {
	case n == nil:
	case n.shape == list:
		err = n.errorf("seeds are consecutive: write how many, as in `seeds: 100`, or `seeds: {from: 137, count: 1}`")
	case n.shape == mapping:
		e.Seeds, err = readSeedRange(n)
	default:
		e.Seeds.Count, err = n.whole("seeds (the number of them)", 1, MaxSeeds)
	}
	return err
}

func readSeedRange(n *node) (seeds Seeds, err error) {
	keys, err := n.keys("seeds", "from", "count", "to")
	if err != nil {
		return seeds, err
	}
	if from := keys["from"]; from != nil {
		if seeds.From, err = from.whole("the first seed", 0, MaxSeed); err != nil {
			return seeds, err
		}
	}
	most := min(MaxSeeds, MaxSeed-seeds.From+1)
	switch count, to := keys["count"], keys["to"]; {
	case (count == nil) == (to == nil):
		err = n.errorf("seeds needs either `count` or `to`, as in {from: 137, count: 1}")
	case count != nil:
		seeds.Count, err = count.whole("the count of seeds", 1, most)
	default:
		seeds.Count, err = to.whole("the last seed", seeds.From, seeds.From+most-1)
		seeds.Count += 1 - seeds.From
	}
	return seeds, err
}

func (e *Experiment) readUntil(outer map[string]*node) error {
	n := outer["until"]
	if n.absent() {
		return nil
	}
	keys, err := n.keys("until", "halfwidth", "events", "of")
	if err != nil {
		return err
	}
	halfwidth, events := keys["halfwidth"], keys["events"]
	if (halfwidth == nil) == (events == nil) {
		return n.errorf("until takes either {halfwidth: 0.005} or {events: 100}")
	}
	if outer["seeds"] == nil {
		return n.errorf("until needs `seeds`, the most to spend on a cell; add `seeds: 1e6`, say")
	}
	e.Until = &Until{}
	if e.Until.Result, err = e.watchedResult(keys["of"], n, events != nil); err != nil {
		return err
	}
	result := &e.Kind.Results[e.Until.Result]
	e.Until.Of = result.Name
	if events != nil {
		e.Until.Events, err = events.whole("events", 1, MaxSeeds)
	} else {
		e.Until.Halfwidth, err = readHalfwidth(halfwidth, result)
	}
	return err
}

// watchable lists the results that `until` can look at. Times are not among
// them, as they would stop each repeat at another seed.
func watchable(kind *experiments.Kind, events bool) (names []string) {
	for _, r := range kind.Results {
		if !r.Timed && (r.Type == experiments.Bool || !events && (r.Type == experiments.Int || r.Type == experiments.Float)) {
			names = append(names, r.Name)
		}
	}
	return names
}

func (e *Experiment) watchedResult(of, until *node, events bool) (int, error) {
	if of == nil {
		of = until.scalar(e.Kind.Results[0].Name)
	}
	names := watchable(e.Kind, events)
	if i := find(names, of.text); i >= 0 {
		return e.Kind.ResultIndex(names[i]), nil
	}
	switch {
	case e.Kind.ResultIndex(of.text) < 0:
		return 0, of.errorf("%s has no result %s%s", e.Kind.Name, of.describe(), Suggest(of.text, names))
	case events && len(names) == 0:
		return 0, of.errorf("events counts a true-or-false result, and %s has none; use halfwidth", e.Kind.Name)
	case events:
		return 0, of.errorf("events counts a true-or-false result, which %s is not; use halfwidth, or `of:` with %s", of.text, strings.Join(names, ", "))
	}
	return 0, of.errorf("until cannot look at %s, which is not a repeatable number; use `of:` with %s", of.text, strings.Join(names, ", "))
}

// readHalfwidth takes a bare number too, as the result's name carries its unit.
func readHalfwidth(n *node, result *experiments.Result) (float64, error) {
	x, err := n.number("halfwidth", "")
	if err != nil && result.Unit != "" {
		x, err = n.number("halfwidth", result.Unit)
	}
	if err != nil {
		return 0, err
	}
	halfwidth, _ := x.Float64()
	if halfwidth <= 0 {
		return 0, n.errorf("halfwidth must be above 0, not %s", n.text)
	}
	if result.Type == experiments.Bool && halfwidth >= 1 {
		return 0, n.errorf("halfwidth must be below 1, as %s is a probability; one percentage point is 0.01", result.Name)
	}
	return halfwidth, nil
}

func tableNames(kind *experiments.Kind) []string {
	return namesOf(kind.Tables, func(t experiments.Table) string { return t.Name })
}

func (e *Experiment) readRecord(outer map[string]*node) error {
	n := outer["record"]
	if n.absent() {
		return nil
	}
	tables := tableNames(e.Kind)
	if len(tables) == 0 {
		return n.errorf("%s has no tables to record; remove `record`", e.Kind.Name)
	}
	keys, err := switchedOn(n, tables).keys("record", append(tables, "seeds")...)
	if err != nil {
		return err
	}
	counts := make([]int64, len(tables))
	for i, table := range e.Kind.Tables {
		if counts[i], err = readCount(keys[table.Name], table.Name, table.Counted); err != nil {
			return err
		}
	}
	seeds := experiments.All
	if given := keys["seeds"]; given != nil {
		if len(keys) == 1 {
			return n.errorf("record names no table; add one of %s, as in {%s: true}", strings.Join(tables, ", "), tables[0])
		}
		if seeds, err = readCount(given, "seeds", "seeds"); err != nil {
			return err
		}
	}
	if seeds > 0 && slices.Max(counts) > 0 {
		e.Record, e.RecordSeeds = counts, min(seeds, e.Seeds.Count)
	}
	return nil
}

// switchedOn spells out the short forms of `record`: a name, a list of names,
// or true or false for every table.
func switchedOn(n *node, tables []string) *node {
	if n.shape == mapping {
		return n
	}
	full := &node{place: n.place, shape: mapping}
	if _, isTruth := n.truth(); isTruth {
		for _, table := range tables {
			full = full.with(table, n)
		}
		return full
	}
	names := n.items
	if n.shape == scalar {
		names = []*node{n}
	}
	for _, name := range names {
		full.fields = append(full.fields, field{name, name.scalar("true")})
	}
	return full
}

// readCount reads true, false or, if the table counts something, how many.
func readCount(n *node, name, counted string) (int64, error) {
	if n == nil {
		return 0, nil
	}
	switch on, isTruth := n.truth(); {
	case on || fold(n.text) == "all":
		return experiments.All, nil
	case isTruth:
		return 0, nil
	case counted == "":
		return 0, n.errorf("%s under record must be true or false, not %s", name, n.describe())
	case !leadingNumber.MatchString(n.text):
		return 0, n.errorf("%s under record must be true, false or a number of %s, not %s", name, counted, n.describe())
	}
	return n.whole(name+" under record", 0, math.MaxInt64)
}

func (e *Experiment) readKeep(keys map[string]*node) error {
	n := keys["keep"]
	if n.absent() {
		return nil
	}
	keep, err := n.choice("keep", "runs", "summary")
	if e.SummaryOnly = keep == "summary"; e.SummaryOnly && e.Record != nil {
		return n.errorf("`keep: summary` stores nothing of single runs, so it cannot go with `record`; record a few seeds in a second experiment")
	}
	return err
}
