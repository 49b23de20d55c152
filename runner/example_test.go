package runner_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/kernels/rng"
	"github.com/neurosweep/neurosweep/results/columnar"
	"github.com/neurosweep/neurosweep/results/store"
	"github.com/neurosweep/neurosweep/runner"
	"github.com/neurosweep/neurosweep/runner/spec"
)

// birthday asks whether two of some people share a birthday. A built-in kind,
// such as pla.Kind, is used in the same way.
var birthday = &experiments.Kind{
	Name: "birthday", Version: 1,
	Params:  []experiments.Param{{Name: "people", Type: experiments.Int, Default: 23}},
	Results: []experiments.Result{{Name: "shared", Type: experiments.Bool}},
	Run: experiments.EachRun(func(r experiments.Run) error {
		var taken [365]bool
		stream := rng.NewKey("birthday").With(r.Seed).Stream()
		for range r.Int("people") {
			day := stream.IntN(len(taken))
			if taken[day] {
				r.SetBool("shared", true)
			}
			taken[day] = true
		}
		return nil
	}),
}

// A sweep is defined, run and read from Go, with no experiment file.
func Example() {
	out, err := os.MkdirTemp("", "birthdays")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(out)

	rooms, err := spec.Definition{
		Name: "rooms", Kind: birthday,
		Seeds:  spec.Seeds{Count: 10_000},
		Params: spec.Params{"people": []int{10, 23, 41}},
	}.Resolve()
	if err != nil {
		log.Fatal(err)
	}
	sweep := &spec.Sweep{Experiments: []*spec.Experiment{rooms}}
	outcome, err := runner.Run(context.Background(), sweep, runner.Options{Out: out})
	if err != nil {
		log.Fatal(err)
	}

	results := outcome.Experiments[0]
	for _, summary := range results.Summaries {
		fmt.Printf("%d people: %.1f\n", summary.Cell.Int("people"), summary.Stat("shared").Mean)
	}
	rows := 0
	err = results.Folder.Scan(store.Query{Table: store.RunsTable}, func(chunk *columnar.Chunk) error {
		rows += chunk.Rows
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(rows, "rows")
	// Output:
	// 10 people: 0.1
	// 23 people: 0.5
	// 41 people: 0.9
	// 30000 rows
}
