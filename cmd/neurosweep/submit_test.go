//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const smallSweep = "experiments: {coins: {kind: coin, seeds: 100}}"

// mockPrograms makes these shell scripts the only programs on the PATH.
func mockPrograms(t *testing.T, scripts map[string]string) (dir string) {
	dir = t.TempDir()
	for name, script := range scripts {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/bash\n"+script+"\n"), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir)
	return dir
}

// mockSbatch numbers its jobs from 1, and writes each one's arguments to a file of that name.
const mockSbatch = `id=1; while [ -e "$PATH/$id" ]; do id=$((id + 1)); done
printf '%s\n' "$@" >"$PATH/$id"; echo "A notice from the site"; echo "$id;cluster"`

func linesOf(t *testing.T, path ...string) []string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(text)), "\n")
}

func TestSubmitSplitsArraysAndItsScriptsRunTheShards(t *testing.T) {
	mocks := mockPrograms(t, map[string]string{"sbatch": mockSbatch, "scontrol": `echo "MaxArraySize            = 2"`})
	dir, out := sweepDir(t, smallSweep), awkwardName+"\n\\"
	withCoin(t, dir, "submit", "--shards", "3", "--cpus", "2", "--mem", "1.5GB", "--time", "1d90m", "--max-running", "2",
		"--out", out, "--set", "coins.points=1, 2", "--", "--comment", awkwardName).expect(t, 0, "3 shards as job array 1 2", "scancel 1 2 3")
	for id, wanted := range map[string][]string{
		"1": {"--array=0-1%2", "--cpus-per-task=2", "--mem=1536M", "--time=1-01:30:00", awkwardName, "0"},
		"2": {"--array=0-0%2", "--dependency=afterany:1", "2"},
		"3": {"--dependency=afterany:1:2", awkwardName},
	} {
		if args := linesOf(t, mocks, id); slices.ContainsFunc(wanted, func(arg string) bool { return !slices.Contains(args, arg) }) {
			t.Errorf("job %s has the arguments %q, which lack one of %q", id, args, wanted)
		}
	}

	runCoins(t, dir, "--out", "alone", "--set", "coins.points=1,2").expect(t, 0)
	writeFile(t, dir, "experiments.yaml", "edited while the jobs wait")
	if err := os.Symlink(out, filepath.Join(dir, "plain")); err != nil {
		t.Fatal(err)
	}
	scripts, _ := filepath.Glob(filepath.Join(dir, "plain/slurm/*/shard.sh"))
	for _, task := range [][2]string{{"0", "0"}, {"0", "1"}, {"2", "0"}} {
		shard := exec.Command("/bin/bash", scripts[0], task[0])
		shard.Env = append(coinProgram(t, dir).Env, "SLURM_ARRAY_TASK_ID="+task[1])
		start(t, shard)().expect(t, 0)
	}
	expectSameRows(t, "the shards", storedResults(t, filepath.Join(dir, "plain")), storedResults(t, filepath.Join(dir, "alone")))
}

func TestShardRequeuesOnlyWhenTimeRanOutOrItWasPreempted(t *testing.T) {
	// The mock program signals the script as Slurm would, and stops when told to.
	mocks := mockPrograms(t, map[string]string{
		"program":  `echo "$@" >"$PATH/args"; trap 'exit 3' TERM; kill -$SIGNAL $PPID; while :; do /bin/sleep 0.01; done`,
		"scontrol": `if [ "$1" = show ]; then echo "$STATE"; else echo "$@"; fi`,
	})
	script := withCoin(t, sweepDir(t, smallSweep), "submit", "--dry-run", "--program", "program", "--max-requeues", "5").expect(t, 0).stdout
	for settings, requeues := range map[string]bool{
		"SIGNAL=USR1":                          true,
		"SIGNAL=TERM STATE=Reason=TimeLimit":   true,
		"SIGNAL=TERM STATE=PreemptTime=2030-1": true,
		"SIGNAL=TERM STATE=PreemptTime=None":   false,
		"SIGNAL=USR1 SLURM_RESTART_COUNT=5":    false,
	} {
		shard := exec.Command("/bin/bash", "-c", script)
		shard.Env = append(strings.Fields(settings), "PATH="+mocks, "SLURM_ARRAY_JOB_ID=7", "SLURM_ARRAY_TASK_ID=2", "SLURM_CPUS_ON_NODE=6")
		if said := start(t, shard)().expect(t, 3).stdout; strings.Contains(said, "requeue 7_2") != requeues {
			t.Errorf("with %s the script says %q", settings, said)
		}
	}
	if args := linesOf(t, mocks, "args")[0]; !strings.Contains(args, "--shard 2/16 --workers 6") {
		t.Errorf("the program got %s", args)
	}
}

func TestSubmitWritesNothingUnlessItSubmits(t *testing.T) {
	mockPrograms(t, nil)
	dir := sweepDir(t, smallSweep)
	withCoin(t, dir, "submit", "--dry-run", "--shards", "1500", "--time", "2:00:00").
		expect(t, 0, "#SBATCH --array=0-1000\n", "#SBATCH --time=2:00:00\n", "--array=0-498", "--dependency=afterany:JOB1:JOB2")
	withCoin(t, dir, "submit").expect(t, 1, "sbatch is not on the PATH")
	for args, words := range map[string]string{
		"--shards=0":                         "from 1 to",
		"--mem=lots":                         "such as 500M",
		"--time=soon":                        "with its unit",
		"--partition=a\nb":                   "not the name of a partition",
		"-- --array=0-9":                     "use --shards",
		"--set=coins.bais=1":                 `did you mean "bias"?`,
		"--mem=1G --set=coins.megabytes=2e3": "memory",
	} {
		withCoin(t, dir, append([]string{"submit"}, strings.Split(args, " ")...)...).expect(t, 2, words)
	}
	if files := filesUnder(t, dir); len(files) != 1 {
		t.Errorf("the folder holds %q", files)
	}
}

func TestSubmitNamesWhatIsQueuedWhenSbatchRefusesTheRest(t *testing.T) {
	mockPrograms(t, map[string]string{"sbatch": `[ ! -e "$PATH/1" ] || { echo QOSMaxSubmitJobPerUserLimit >&2; exit 1; }; ` + mockSbatch})
	withCoin(t, sweepDir(t, smallSweep), "submit", "--program", "neurosweep").expect(t, 1, "QOSMaxSubmitJobPerUserLimit", "`scancel 1`")
}
