// Package slurm runs a sweep as a Slurm job array: one task for each shard, and
// a dependent job that summarises and reports. Slurm does all the scheduling.
package slurm

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Job is a sweep to submit.
type Job struct {
	// Name is shown by squeue.
	Name string
	// Source is the experiment file's content, which is pinned in Dir.
	Source []byte
	// Out is the folder of results, Dir a new folder for this submission, and
	// Program the executable that the nodes run. All are absolute.
	Out, Dir, Program string
	// PinFrom, if set, is an executable to copy to Program.
	PinFrom string
	// RunFlags are further flags for each shard's `run`.
	RunFlags []string

	Shards int
	// CPUs, MemoryMiB, Time and Partition are for each shard. Their zero values
	// leave the cluster's defaults.
	CPUs      int
	MemoryMiB int64
	Time      string
	Partition string
	// MaxRunning, if positive, caps the shards that run at once.
	MaxRunning int
	// MaxRequeues is how often a shard may put itself back in the queue. It
	// ends the loop of a run that is longer than the time limit.
	MaxRequeues int
	// Options go to every call of sbatch, word for word.
	Options []string
}

var (
	partitionNames = regexp.MustCompile(`^[\w.,+-]*$`)
	notInName      = regexp.MustCompile(`[^\w.+-]`)
	slurmTime      = regexp.MustCompile(`^([0-9]+-)?[0-9]+(:[0-9]+){0,2}$`)
	memorySize     = regexp.MustCompile(`^([0-9]+(?:\.[0-9]+)?) *(?:([KMGT])(?:I?B)?)?$`)
)

// ownOptions are the options of sbatch that the scripts depend on, or that
// have a flag of their own, with what to use instead.
var ownOptions = []struct{ long, short, instead string }{
	{"--array", "-a", "--shards and --max-running"}, {"--cpus-per-task", "-c", "--cpus"},
	{"--mem", "", "--mem before the --"}, {"--time", "-t", "--time before the --"},
	{"--partition", "-p", "--partition before the --"}, {"--no-requeue", "", "--max-requeues 0"},
	{"--nodes", "-N", "--shards"}, {"--ntasks", "-n", "--shards"}, {"--chdir", "-D", "--out"},
	{"--wait", "-W", "squeue to wait"}, {"--test-only", "", "--dry-run"}, {"--wrap", "", "sbatch itself"},
	{"--signal", "", "--time before the --"},
}

// Check reports a setting that cannot work.
func (j *Job) Check() error {
	switch {
	case j.CPUs < 0 || j.MaxRunning < 0 || j.MaxRequeues < 0:
		return errors.New("--cpus, --max-running and --max-requeues cannot be negative")
	case !partitionNames.MatchString(j.Partition):
		return fmt.Errorf("%q is not the name of a partition; sinfo lists them", j.Partition)
	case len(j.Options) > 0 && !strings.HasPrefix(j.Options[0], "-"):
		return fmt.Errorf("after -- come options for sbatch, such as --account=lab, and %q is none", j.Options[0])
	}
	for _, option := range j.Options {
		name, _, _ := strings.Cut(option, "=")
		for _, own := range ownOptions {
			if name == own.long || own.short != "" && strings.HasPrefix(name, own.short) {
				return fmt.Errorf("submit cannot pass %s on to sbatch; use %s", own.long, own.instead)
			}
		}
	}
	return nil
}

// ParseMemory reads a size in MiB, as sbatch does: 4G is 4096, and a bare number is MiB.
func ParseMemory(text string) (int64, error) {
	parts := memorySize.FindStringSubmatch(strings.ToUpper(strings.TrimSpace(text)))
	if parts != nil {
		size, _ := strconv.ParseFloat(parts[1], 64)
		size *= map[string]float64{"K": 1.0 / 1024, "": 1, "M": 1, "G": 1 << 10, "T": 1 << 20}[parts[2]]
		if size > 0 && size < 1<<40 {
			return int64(math.Ceil(size)), nil
		}
	}
	return 0, errors.New("give a size such as 500M or 4G")
}

// IsTime reports whether the text is a time limit in one of sbatch's forms.
func IsTime(text string) bool { return slurmTime.MatchString(text) }

// FormatTime writes a time limit for sbatch, which counts in whole minutes.
func FormatTime(limit time.Duration) string {
	minutes := int64(math.Ceil(limit.Minutes()))
	return fmt.Sprintf("%d-%02d:%02d:00", minutes/(24*60), minutes/60%24, minutes%60)
}

// array is the consecutive shards that one job array holds.
type array struct{ first, count int }

// arrays splits the shards so that no array has more than size tasks. Each
// counts from 0, because MaxArraySize caps the index and not the count.
func (j *Job) arrays(size int) (arrays []array) {
	for first := 0; first < j.Shards; first += size {
		arrays = append(arrays, array{first, min(size, j.Shards-first)})
	}
	return arrays
}

// commonOptions hold only checked words, so that they are safe in a #SBATCH line.
func (j *Job) commonOptions(suffix string) []string {
	options := []string{"--job-name=" + notInName.ReplaceAllString(j.Name, "_") + suffix, "--nodes=1", "--ntasks=1", "--open-mode=append"}
	if j.MemoryMiB > 0 {
		options = append(options, fmt.Sprintf("--mem=%dM", j.MemoryMiB))
	}
	if j.Time != "" {
		options = append(options, "--time="+j.Time)
	}
	if j.Partition != "" {
		options = append(options, "--partition="+j.Partition)
	}
	return options
}

func (j *Job) shardOptions(a array) []string {
	tasks := fmt.Sprintf("--array=0-%d", a.count-1)
	if j.MaxRunning > 0 {
		tasks += fmt.Sprintf("%%%d", j.MaxRunning)
	}
	// B: signals the script. Slurm may send it up to a minute early, but not late.
	options := slices.Concat(j.commonOptions(""), []string{tasks, "--requeue", "--signal=B:USR1@30"})
	if j.CPUs > 0 {
		options = append(options, fmt.Sprintf("--cpus-per-task=%d", j.CPUs))
	}
	return options
}
