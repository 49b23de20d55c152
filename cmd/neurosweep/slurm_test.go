package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// awkwardName would run a command, or name another file, if it were not kept as text.
const awkwardName = `it's "a" $(touch oops) 100%j #1`

// submitCoins returns the ID of the first array.
func submitCoins(t *testing.T, dir string, args ...string) string {
	t.Helper()
	said := withCoin(t, dir, append([]string{"submit"}, args...)...).expect(t, 0, "Submitted").stdout
	return regexp.MustCompile(`job array ([0-9]+)`).FindStringSubmatch(said)[1]
}

func (c *cluster) awaitField(job, name, value string) {
	c.t.Helper()
	c.await(job+" to have "+name+"="+value, func() bool { return c.field(job, name) == value })
}

// kill ends a task's processes with no warning, which scancel would give.
func (c *cluster) kill(task string) {
	id := strings.TrimPrefix(strings.Fields(c.ask("scontrol", "-o", "show", "job", task))[0], "JobId=")
	for line := range strings.Lines(c.ask("scontrol", "listpids", id)) {
		if pid, _ := strconv.Atoi(strings.Fields(line)[0]); pid > 0 {
			if process, err := os.FindProcess(pid); err == nil {
				_ = process.Kill() // it may have ended
			}
		}
	}
}

func TestSlurmArrayEqualsOneProcessAfterARequeueAndAKill(t *testing.T) {
	c := startCluster(t)
	const sweep = `experiments:
  coins: {kind: coin, seeds: 1, params: {points: [1, 2], wait: 40 ms, data: my coins.csv}, record: {tosses: 2}}
  totals: {kind: coin, seeds: 1e5, keep: summary}
  precise: {kind: coin, seeds: 1e5, until: {halfwidth: 0.01}, params: {bias: [0.1, 0.5]}}
`
	dir := filepath.Join(t.TempDir(), awkwardName)
	if err := os.Mkdir(dir, 0o777); err != nil {
		t.Fatal(err)
	}
	writeFile(t, dir, "experiments.yaml", sweep)
	writeFile(t, dir, "my coins.csv", "x,y\n1,1\n")
	flags := []string{"--shards", "4", "--cpus", "1", "--time", "10m", "--partition", "main", "--set", "coins.seeds=300", "--", "--comment=" + awkwardName}

	array := submitCoins(t, dir, flags...)
	writeFile(t, dir, "experiments.yaml", "edited while the jobs wait")
	c.await("two shards at work", func() bool {
		return strings.Contains(withCoin(t, dir, "status").stdout, "coins: of 4 shards, running 0-1")
	})
	c.ask("scontrol", "requeue", array+"_0")
	c.kill(array + "_1")
	c.drain()
	if restarts, state := c.field(array+"_0", "Restarts"), c.field(array+"_0", "JobState"); restarts != "1" || state != "COMPLETED" {
		t.Errorf("the requeued task is %s after %s restarts", state, restarts)
	}
	withCoin(t, dir, "status").expect(t, 0, "coins: of 4 shards, done 0,2-3; died 1")
	if logs, _ := filepath.Glob(filepath.Join(dir, "out/slurm/*/*.log")); len(logs) != 5 {
		t.Errorf("the logs are %q, want four shards' and the report's", logs)
	}
	report := filepath.Join(dir, "out", "report.html")
	if err := os.Remove(report); err != nil {
		t.Errorf("no report of the partial results: %v", err)
	}

	writeFile(t, dir, "experiments.yaml", sweep)
	submitCoins(t, dir, flags...)
	c.drain()
	runCoins(t, dir, "--out", "alone", "--workers", "16", "--set", "coins.seeds=300").expect(t, 0)
	expectSameRows(t, "the array", storedResults(t, filepath.Join(dir, "out")), storedResults(t, filepath.Join(dir, "alone")))
	if _, err := os.Stat(report); err != nil {
		t.Error(err)
	}
	withCoin(t, dir, append([]string{"submit"}, flags...)...).expect(t, 0, "Nothing to submit")
}

func TestSlurmShardRequeuesItselfUnlessCancelled(t *testing.T) {
	c := startCluster(t)
	dir := sweepDir(t, "experiments: {endless: {kind: coin, seeds: 1e6, params: {wait: 50 ms}}}")
	const out = `back\slash`
	task := submitCoins(t, dir, "--shards", "1", "--time", "1", "--out", out) + "_0"
	resume := func() {
		c.awaitField(task, "JobState", "PENDING")
		c.ask("scontrol", "update", "JobId="+task, "TimeLimit=10", "StartTime=now")
		c.await("the shard to run", func() bool { return strings.Contains(withCoin(t, dir, "status", out).stdout, "running") })
	}

	c.awaitField(task, "Restarts", "1") // by the warning of the time limit
	resume()
	c.ask("sbatch", "--partition=urgent", "--cpus-per-task=2", "--output=/dev/null", "--wrap=true")
	c.awaitField(task, "Restarts", "2")
	resume()
	c.ask("scancel", task)
	c.drain()
	if restarts, state := c.field(task, "Restarts"), c.field(task, "JobState"); restarts != "2" || state != "CANCELLED" {
		t.Errorf("the cancelled task is %s after %s restarts", state, restarts)
	}
	submissions, _ := os.ReadDir(filepath.Join(dir, out, "slurm"))
	log, err := os.ReadFile(filepath.Join(dir, out, "slurm", submissions[0].Name(), task+".log"))
	if saves := strings.Count(string(log), "stopped early"); saves != 3 {
		t.Errorf("the shard saved %d times, want 3: %v\n%s", saves, err, log)
	}
}
