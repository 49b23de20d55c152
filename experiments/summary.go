package experiments

// Summary is what the stored runs of one cell add up to.
type Summary struct {
	Cell *Cell
	// Runs counts the failed runs too.
	Runs, Failed int64
	// Stats follow the order of Kind.Results.
	Stats []Stat
}

// Stat summarises one result. What does not exist is NaN.
type Stat struct {
	// N counts the values that are not null, and Events those that are true.
	N, Events int64
	// Mean is a Bool's probability. Lo and Hi are its 95% interval.
	Mean, Lo, Hi              float64
	SD, Min, Median, Q90, Max float64
	Theory                    float64
}

// Stat is the summary of the named result.
func (s *Summary) Stat(name string) Stat { return s.Stats[s.Cell.Kind.ResultIndex(name)] }

// Finding is a small table of text, shown on the terminal and in the report.
type Finding struct {
	Title  string
	Header []string
	Rows   [][]string
}
