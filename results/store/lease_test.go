package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

// kill drops a writer as the death of its process would.
func kill(w *Writer) {
	close(w.done)
	w.background.Wait()
	w.lease.lock.Close()
}

func TestASecondRunOnLiveWorkIsRefused(t *testing.T) {
	t.Parallel()
	s, out := diceSweep(100), t.TempDir()
	first := must(Open(out, s.plan(), Options{Shard: Shard{0, 2}}))
	defer first.Close()
	for _, second := range []sweep{
		s, s.with(fresh), s.with(shard(0, 2)), s.with(shard(1, 3)), s.with(shard(1, 2)).with(seedRange(0, 99)),
		s.with(shard(1, 2)).with(func(s *sweep) { s.options.Split = "another" }),
	} {
		_, err := second.try(out)
		for _, err := range []error{err, CheckFree(out, second.plan(), second.options)} {
			expectRefusal(t, err, fmt.Sprintf("process %d", os.Getpid()), "shard 0/2")
			if refusal, _ := errors.AsType[*Refusal](err); !refusal.Live {
				t.Error("the refusal is not marked live")
			}
		}
	}
	s.with(shard(1, 2)).run(t, out)
	if holders := must(Holders(out, "dice")); len(holders) != 2 || holders[0].State != Live || holders[1].State != Ended {
		t.Errorf("holders: %+v", holders)
	}
}

func TestADeadRunLeavesNoLock(t *testing.T) {
	t.Parallel()
	s, out := diceSweep(100), t.TempDir()
	w := must(Open(out, s.plan(), Options{Shard: Shard{1, 4}}))
	stage, spans := w.NewStage(), s.missing(w.Folder)
	w.SetNote(map[string]int{"done": 37})
	if err := errors.Join(stage.Append(compute(stage, spans[:1])), w.Commit(), stage.Append(compute(stage, spans[1:2]))); err != nil {
		t.Fatal(err)
	}
	kill(w)
	if holders := must(Holders(out, "dice")); holders[0].State != Died || string(holders[0].Note) != `{"done":37}` {
		t.Errorf("holders: %+v", holders)
	}
	expectRuns(t, s.run(t, out), 300-37)
	s.expectSame(t, out, s.into(t))
	if holders := must(Holders(out, "dice")); len(holders) != 1 || holders[0].State != Ended {
		t.Errorf("holders: %+v", holders)
	}
}

func TestAHolderOnAnotherHostIsJudgedByItsHeartbeat(t *testing.T) {
	t.Parallel()
	s, out := diceSweep(5), t.TempDir()
	beat := func(at time.Time) {
		c := claim{Host: "node7", PID: 42, Updated: at, Token: "theirs", Locked: true}
		writeFile(t, claimPath(filepath.Join(out, "dice"), Shard{}), mustMarshal(c))
	}
	beat(time.Now())
	refused := make(chan error)
	go func() {
		_, err := s.try(out)
		refused <- err
	}()
	for err := error(nil); err == nil; {
		select {
		case err = <-refused:
			expectRefusal(t, err, "process 42 on node7")
		case <-time.After(30 * time.Millisecond):
			beat(time.Now())
		}
	}
	beat(time.Now().Add(200*time.Millisecond - silence))
	expectRuns(t, s.run(t, out), 15)

	// A holder that was wrongly thought dead must not commit.
	w := must(Open(out, s.with(seedRange(0, 9)).plan(), Options{}))
	beat(time.Now())
	stage := w.NewStage()
	if err := stage.Append(compute(stage, s.with(seedRange(0, 9)).missing(w.Folder))); err != nil || w.Close() == nil {
		t.Fatalf("appending gives %v, and closing must fail", err)
	}
	expectRuns(t, len(rowsOf(t, s.read(t, out), Query{Table: RunsTable})), 15)
}

func TestShardsShareAFolderWhileTheirCountChanges(t *testing.T) {
	t.Parallel()
	rows := diceSweep(500).with(recording(1, 1))
	for _, s := range []sweep{rows, rows.with(recording()).with(summaryOnly)} {
		out := t.TempDir()
		for _, attempt := range []struct{ started, count int }{{2, 5}, {7, 7}} {
			var shards errgroup.Group
			for i := range attempt.started {
				shards.Go(func() error {
					_, err := s.with(shard(i, attempt.count)).try(out)
					return err
				})
			}
			if err := shards.Wait(); err != nil {
				t.Fatal(err)
			}
		}
		s.expectSame(t, out, s.into(t))
	}
}
