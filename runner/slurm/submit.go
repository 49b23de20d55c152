package slurm

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/neurosweep/neurosweep/results/disk"
	"github.com/neurosweep/neurosweep/results/overview"
)

// defaultArraySize is Slurm's default MaxArraySize.
const defaultArraySize = 1001

// ErrNoSbatch means that this machine cannot submit.
var ErrNoSbatch = errors.New("sbatch is not on the PATH, so this machine cannot submit to Slurm; " +
	"submit from the cluster's login node, see the script with --dry-run, or use `neurosweep run` here")

var (
	arrayLimit = regexp.MustCompile(`(?:MaxArraySize\s*=\s*|max_array_tasks=)([0-9]+)`)
	// Sites print notices around the line that --parsable asks for.
	jobID = regexp.MustCompile(`(?m)^(?:Submitted batch job )?([0-9]+)(?:;.*)?$`)
)

// Place gives the job a new folder under out/slurm. Unless it names a Program,
// it is to run a copy of this one, which neither a rebuild nor the end of `go
// run` can take away. Place writes nothing.
func (j *Job) Place(out string) (err error) {
	if j.Out, err = filepath.Abs(out); err != nil {
		return err
	}
	j.Dir = filepath.Join(j.Out, "slurm", time.Now().Format("2006-01-02-150405-")+disk.Token()[:4])
	if j.Program != "" {
		if j.Program != filepath.Base(j.Program) {
			j.Program, err = filepath.Abs(j.Program)
		}
		return err
	}
	if j.PinFrom, err = os.Executable(); err != nil {
		return err
	}
	hash := sha256.New()
	err = copyFrom(j.PinFrom)(hash)
	j.Program = filepath.Join(j.Out, "slurm", fmt.Sprintf("build-%x", hash.Sum(nil)[:6]), filepath.Base(j.PinFrom))
	return err
}

func copyFrom(path string) func(io.Writer) error {
	return func(w io.Writer) error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = io.Copy(w, file)
		return err
	}
}

// arraySize is the most tasks that the cluster takes in one array.
func arraySize(ctx context.Context) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	// Where scontrol is missing or barred, sbatch still has the last word.
	config, _ := exec.CommandContext(ctx, "scontrol", "show", "config").Output()
	var limits []int
	for _, match := range arrayLimit.FindAllSubmatch(config, -1) {
		limit, _ := strconv.Atoi(string(match[1]))
		limits = append(limits, limit)
	}
	if len(limits) == 0 {
		return defaultArraySize, nil
	}
	if slices.Min(limits) == 0 {
		return 0, errors.New("this cluster has job arrays turned off (MaxArraySize is 0); submit `neurosweep run --shard I/N` as separate jobs")
	}
	return slices.Min(limits), nil
}

// Submitted holds the IDs of the jobs that Slurm has accepted.
type Submitted struct {
	Arrays []string
	Report string
}

// Submit pins the experiment file and the program, and hands the jobs to Slurm.
// With an error it still returns those that were accepted.
func (j *Job) Submit(ctx context.Context, warnings io.Writer) (Submitted, error) {
	if _, err := exec.LookPath("sbatch"); err != nil {
		return Submitted{}, ErrNoSbatch
	}
	size, err := arraySize(ctx)
	if err == nil {
		err = j.pin(size)
	}
	if err != nil {
		return Submitted{}, err
	}
	return j.enqueue(size, func(args []string) (string, error) {
		var complaint bytes.Buffer
		sbatch := exec.CommandContext(ctx, "sbatch", args...)
		sbatch.Stderr = &complaint
		answer, err := sbatch.Output()
		if err != nil {
			return "", fmt.Errorf("sbatch refused the job (%w): %s", err, bytes.TrimSpace(complaint.Bytes()))
		}
		_, _ = complaint.WriteTo(warnings)
		if id := jobID.FindSubmatch(answer); id != nil {
			return string(id[1]), nil
		}
		return "", fmt.Errorf("sbatch gave no job ID, but said %q; look for the job with squeue", answer)
	})
}

// DryRun writes the shards' batch script to one stream, and the calls of
// sbatch to the other. It changes nothing.
func (j *Job) DryRun(ctx context.Context, script, calls io.Writer) error {
	size, err := arraySize(ctx)
	if err != nil {
		return err
	}
	text, err := j.script(shardScript, j.shardOptions(j.arrays(size)[0]))
	if err != nil {
		return err
	}
	if _, err := script.Write(text); err != nil {
		return err
	}
	jobs := 0
	_, err = j.enqueue(size, func(args []string) (string, error) {
		for i, arg := range args {
			args[i] = overview.ShellWord(arg)
		}
		jobs++
		_, err := fmt.Fprintf(calls, "\n# JOB%d would be: sbatch %s\n", jobs, strings.Join(args, " "))
		return fmt.Sprint("JOB", jobs), err
	})
	return err
}

func (j *Job) pin(arraySize int) error {
	if err := os.MkdirAll(j.Dir, 0o777); err != nil {
		return err
	}
	for name, directives := range map[string][]string{shardScript: j.shardOptions(j.arrays(arraySize)[0]), reportScript: j.commonOptions("-report")} {
		text, err := j.script(name, directives)
		if err == nil {
			err = disk.WriteFile(filepath.Join(j.Dir, name), text)
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(disk.WriteFile(filepath.Join(j.Dir, pinnedFile), j.Source), j.pinProgram())
}

func (j *Job) pinProgram() error {
	if _, err := exec.LookPath(j.Program); err == nil || j.PinFrom == "" {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(j.Program), 0o777); err != nil {
		return err
	}
	if err := disk.Write(j.Program, copyFrom(j.PinFrom)); err != nil {
		return err
	}
	if err := os.Chmod(j.Program, 0o755); err != nil {
		return err
	}
	if _, err := exec.LookPath(j.Program); err != nil {
		return fmt.Errorf("programs cannot run from %s; name one that the nodes can run with --program", j.Out)
	}
	return nil
}

// enqueue calls sbatch for each array and then for the report. The scripts'
// options are repeated, since SBATCH_* variables would override those.
func (j *Job) enqueue(arraySize int, sbatch func(args []string) (id string, err error)) (jobs Submitted, err error) {
	call := func(options []string, log string, after []string, script ...string) (string, error) {
		args := slices.Concat([]string{"--parsable", "--chdir=" + j.Dir, j.logOption(log)}, options, j.Options)
		if len(after) > 0 {
			args = append(args, "--dependency=afterany:"+strings.Join(after, ":"))
		}
		return sbatch(append(args, script...))
	}
	for i, a := range j.arrays(arraySize) {
		var after []string
		if j.MaxRunning > 0 && i > 0 { // Slurm caps each array on its own
			after = jobs.Arrays[i-1:]
		}
		id, err := call(j.shardOptions(a), "%A_%a.log", after, filepath.Join(j.Dir, shardScript), strconv.Itoa(a.first))
		if err != nil {
			return jobs, err
		}
		jobs.Arrays = append(jobs.Arrays, id)
	}
	jobs.Report, err = call(j.commonOptions("-report"), "report.log", jobs.Arrays, filepath.Join(j.Dir, reportScript))
	return jobs, err
}
