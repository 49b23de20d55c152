package experiments

import (
	"math"
	"strconv"
)

// gridSlack forgives the rounding of two decimals and their quotient, so that
// 0.3 ms is three steps of 0.1 ms.
const gridSlack = 1e-15

// Steps is the time parameter `name` as a whole number of the time parameter
// `step`. A time off that grid is an error that names the nearest valid values.
func (c *Cell) Steps(name, step string) (int64, error) {
	dt := c.Float(step)
	quotient := c.Float(name) / dt
	if math.Abs(quotient) > 1e13 {
		return 0, ParamErrorf(name, "%s of %s is over the limit of 10^13 steps of %s; shorten it or raise %s",
			name, c.Format(name), c.Format(step), step)
	}
	steps := math.Round(quotient)
	if math.Abs(quotient-steps) <= gridSlack*math.Abs(steps) {
		return int64(steps), nil
	}
	below := int64(math.Floor(quotient))
	p := &c.Kind.Params[c.index(name)]
	return 0, ParamErrorf(name, "%s of %s is not a whole number of steps (%s is %s); the nearest valid values are %s and %s",
		name, c.Format(name), step, c.Format(step), p.Format(GridTime(below, dt)), p.Format(GridTime(below+1, dt)))
}

// GridTime is steps·dt as a person would write it: 0.3, not
// 0.30000000000000004. It is for parameters, not for hot loops.
func GridTime(steps int64, dt float64) float64 {
	time, _ := strconv.ParseFloat(strconv.FormatFloat(float64(steps)*dt, 'g', 15, 64), 64)
	return time
}

// CountOf is share·whole rounded half up, as if the share were exact in decimal.
func CountOf(share float64, whole int) int {
	return int(math.Floor(float64(share*float64(whole)*(1+gridSlack)) + 0.5))
}
