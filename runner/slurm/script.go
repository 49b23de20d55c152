package slurm

import (
	"embed"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"github.com/neurosweep/neurosweep/results/overview"
)

// The files in a submission's folder.
const (
	pinnedFile   = "experiments.yaml"
	shardScript  = "shard.sh"
	reportScript = "report.sh"
)

//go:embed *.tmpl
var templates embed.FS

func (j *Job) script(name string, directives []string) ([]byte, error) {
	t, err := template.New(name+".tmpl").Funcs(template.FuncMap{"word": overview.ShellWord}).ParseFS(templates, name+".tmpl")
	if err != nil {
		return nil, err
	}
	var text strings.Builder
	err = t.Execute(&text, struct {
		*Job
		Directives []string
		File       string
		OwnLog     bool
	}{j, directives, filepath.Join(j.Dir, pinnedFile), j.writesOwnLog()})
	// A checkout on Windows may have given the template CRLF, which sbatch refuses.
	return []byte(strings.ReplaceAll(text.String(), "\r", "")), err
}

// writesOwnLog holds where Slurm cannot: it drops backslashes from a log's path.
func (j *Job) writesOwnLog() bool { return strings.Contains(j.Dir, `\`) }

// logOption sends a job's output to a file in Dir, named by Slurm's pattern.
func (j *Job) logOption(pattern string) string {
	if j.writesOwnLog() {
		return "--output=" + os.DevNull
	}
	return "--output=" + filepath.Join(strings.ReplaceAll(j.Dir, "%", "%%"), pattern)
}
