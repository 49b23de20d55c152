package cli

import (
	"fmt"
	"io"
	"math"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/term"

	"github.com/neurosweep/neurosweep/results/overview"
	"github.com/neurosweep/neurosweep/runner"
)

const barWidth = 20

// progressMeter shows progress: one line redrawn on a terminal, and elsewhere
// plain lines that grow rarer, from one a second to one a minute.
type progressMeter struct {
	out   io.Writer
	drawn atomic.Int64 // the width of the line on the terminal
	due   time.Duration
}

func newProgressMeter(out io.Writer) *progressMeter {
	return &progressMeter{out: out, due: time.Second}
}

func (m *progressMeter) show(p runner.Progress) {
	width := terminalWidth(m.out) - 1
	if width <= 0 {
		if p.Elapsed >= m.due {
			m.due = p.Elapsed + min(max(p.Elapsed/2, time.Second), time.Minute) - 100*time.Millisecond
			fmt.Fprintln(m.out, progressLine(p))
		}
		return
	}
	line := progressLine(p)
	if len(line)+barWidth+3 <= width {
		filled := int(p.Share * barWidth)
		line = "[" + strings.Repeat("=", filled) + strings.Repeat(" ", barWidth-filled) + "] " + line
	}
	m.drawn.Store(int64(width))
	fmt.Fprintf(m.out, "\r%-*.*s", width, width, line)
}

func (m *progressMeter) clear() {
	if width := int(m.drawn.Swap(0)); width > 0 {
		fmt.Fprintf(m.out, "\r%*s\r", width, "")
	}
}

// terminalWidth is 0 if the output is no terminal.
func terminalWidth(out io.Writer) int {
	if file, ok := out.(*os.File); ok {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil {
			return width
		}
	}
	return 0
}

// progressLine counts the runs left apart, as a few dear ones may be most of the work.
func progressLine(p runner.Progress) string {
	line := fmt.Sprintf("%3d%%  %s runs done, %s left", int(100*p.Share), compact(float64(p.Runs)), compact(float64(p.Left)))
	if p.Failed > 0 {
		line += "  " + humanize.Comma(p.Failed) + " failed"
	}
	if p.Runs > 0 {
		line += "  " + rate(p.Rate())
	}
	if p.ETA > 0 {
		line += "  ETA " + roughly(max(p.ETA, time.Second).Round(time.Second))
	}
	return line
}

// compact writes a count to three digits: 950, 9,500, 1.25M.
func compact(count float64) string {
	if count < 1e6 {
		return humanize.Comma(int64(math.Round(count)))
	}
	value, prefix := humanize.ComputeSI(count)
	return overview.Significant(value, 3) + prefix
}

func rate(perSecond float64) string {
	if perSecond < 100 {
		return overview.Significant(perSecond, 2) + " runs/s"
	}
	return compact(perSecond) + " runs/s"
}

// roughly writes a time as people say it.
func roughly(d time.Duration) string { return roughSeconds(d.Seconds()) }

func roughSeconds(s float64) string {
	const minute, hour, day, year = 60, 3600, 86400, 365.25 * 86400
	switch {
	case s < 1:
		return overview.Significant(1000*s, 2) + " ms"
	case s < 100:
		return overview.Significant(s, 2) + " s"
	case s < 100*minute:
		return overview.Significant(s/minute, 2) + " min"
	case s < 3*day:
		return overview.Significant(s/hour, 2) + " h"
	case s < 2*year:
		return overview.Significant(s/day, 2) + " days"
	}
	return overview.Significant(s/year, 2) + " years"
}
