package spec

import (
	"math"
	"math/big"
	"strconv"

	"github.com/neurosweep/neurosweep/experiments"
)

// span is a range: count values from `from`, a step apart or, if step is nil,
// in equal ratios up to `to`.
type span struct {
	from, to, step *big.Rat
	logFrom, logTo float64
	count          float64
	// whole rounds the values to integers, and text then writes those out.
	whole, text bool
}

// quantity reads an exact value of an Int or Float parameter.
func (n *node) quantity(p *experiments.Param) (*big.Rat, error) {
	x, err := n.number(p.Name, p.Unit)
	if err != nil || p.Type != experiments.Int {
		return x, err
	}
	least, most := int64(-math.MaxInt64), int64(math.MaxInt64)
	if !x.Num().IsInt64() && p.Range != nil && math.Abs(p.Range.Min) < 1<<63 && p.Range.Max < 1<<63 {
		least, most = int64(p.Range.Min), int64(p.Range.Max)
	}
	if err := checkWhole(p.Name, n.text, x, least, most); err != nil {
		return nil, n.errorf("%w", err)
	}
	return x, nil
}

func readSpan(p *experiments.Param, n *node) (*span, error) {
	if p.Type != experiments.Int && p.Type != experiments.Float {
		if p.OrNumber {
			return readNumberedChoices(p, n)
		}
		return nil, n.errorf("%s is not a number, so it takes a value or a [list], not a range", p.Name)
	}
	keys, err := n.keys("the range of "+p.Name, "from", "to", "step", "count", "scale")
	if err != nil {
		return nil, err
	}
	if keys["from"] == nil || keys["to"] == nil {
		return nil, n.errorf("the range of %s needs both `from` and `to`", p.Name)
	}
	s := &span{whole: p.Type == experiments.Int}
	if s.from, err = keys["from"].quantity(p); err != nil {
		return nil, err
	}
	if s.to, err = keys["to"].quantity(p); err != nil {
		return nil, err
	}
	scale := "linear"
	if keys["scale"] != nil {
		if scale, err = keys["scale"].choice("scale", "linear", "log"); err != nil {
			return nil, err
		}
	}
	switch {
	case keys["count"] != nil && keys["step"] != nil:
		return nil, keys["step"].errorf("the range of %s has both `step` and `count`; keep one", p.Name)
	case keys["count"] != nil:
		return s, s.divide(p, keys["count"], n, scale == "log")
	case scale == "log":
		return nil, n.errorf("a log range takes `count`, the number of values, and no `step`")
	}
	return s, s.stride(p, keys["step"], n)
}

// readNumberedChoices reads a range of the numbers that stand in for choices.
func readNumberedChoices(p *experiments.Param, n *node) (*span, error) {
	s, err := readSpan(&experiments.Param{Name: p.Name, Type: experiments.Int}, n)
	if err == nil {
		s.text = true
	}
	return s, err
}

// divide spaces a given number of values.
func (s *span) divide(p *experiments.Param, count, at *node, log bool) error {
	least := int64(2)
	if s.from.Cmp(s.to) == 0 {
		least = 1
	}
	n, err := count.whole("count", least, MaxCells)
	if err != nil {
		return err
	}
	s.count = float64(n)
	if !log {
		s.step = new(big.Rat).Sub(s.to, s.from)
		s.step.Quo(s.step, big.NewRat(max(n-1, 1), 1))
		return nil
	}
	if s.from.Sign() <= 0 || s.to.Sign() <= 0 {
		return at.errorf("the log range of %s needs both ends above 0; to add 0, write [0, {from: …}]", p.Name)
	}
	s.logFrom, s.logTo = logOf(s.from), logOf(s.to)
	return nil
}

// stride counts the values that lie a given step apart.
func (s *span) stride(p *experiments.Param, step, at *node) (err error) {
	switch {
	case step != nil:
		if s.step, err = step.quantity(&experiments.Param{Name: "the step of " + p.Name, Type: p.Type, Unit: p.Unit}); err != nil {
			return err
		}
		if s.step.Sign() == 0 {
			return step.errorf("the step of %s cannot be 0", p.Name)
		}
	case s.whole || p.Unit == "" && s.from.IsInt() && s.to.IsInt():
		s.step = big.NewRat(1, 1)
	default:
		return at.errorf("the range of %s needs a `step` or a `count`", p.Name)
	}
	steps := new(big.Rat).Sub(s.to, s.from)
	if steps.Quo(steps, s.step).Sign() < 0 {
		return at.errorf("the range of %s is empty, as its step leads away from `to`; swap `from` and `to`, or change the sign of `step`", p.Name)
	}
	s.count, _ = new(big.Int).Quo(steps.Num(), steps.Denom()).Float64()
	if s.count++; s.count > MaxCells {
		return at.errorf("the range of %s has %s values, over the limit of %s cells; take larger steps", p.Name, amount(s.count), amount(MaxCells))
	}
	return nil
}

// values gives the span's values by number.
func (s *span) values() func(i int64) any {
	at := s.logarithmic
	if s.step != nil {
		at = s.linear()
	}
	if s.text {
		return func(i int64) any { return strconv.FormatInt(at(i).(int64), 10) }
	}
	return at
}

// linear gives the double or integer nearest to the exact from + i·step.
func (s *span) linear() func(i int64) any {
	var first, step, scale, last big.Int
	first.Mul(s.from.Num(), s.step.Denom())
	step.Mul(s.step.Num(), s.from.Denom())
	scale.Mul(s.from.Denom(), s.step.Denom())
	last.Add(&first, last.Mul(&step, big.NewInt(int64(s.count))))
	if !s.whole && max(first.BitLen(), last.BitLen(), scale.BitLen()) <= 53 {
		// Both sides are exact doubles, so the division rounds once.
		return func(i int64) any { return float64(first.Int64()+i*step.Int64()) / float64(scale.Int64()) }
	}
	var x big.Int
	half := new(big.Int).Rsh(&scale, 1)
	return func(i int64) any {
		x.Add(&first, x.Mul(&step, x.SetInt64(i)))
		if s.whole {
			return x.Div(x.Add(&x, half), &scale).Int64()
		}
		f, _ := new(big.Rat).SetFrac(&x, &scale).Float64()
		return f
	}
}

// logarithmic keeps the ends as typed, and rounds what lies between.
func (s *span) logarithmic(i int64) any {
	if i == 0 || i == int64(s.count)-1 {
		end := s.to
		if i == 0 {
			end = s.from
		}
		if s.whole {
			return end.Num().Int64()
		}
		f, _ := end.Float64()
		return f
	}
	x := math.Exp(s.logFrom + float64(i)/(s.count-1)*(s.logTo-s.logFrom))
	// The last bits of Exp and Log differ between CPUs. Rounding to 11 digits
	// first keeps them from deciding a tie, such as 2^-10 = 0.0009765625.
	x = significant(x, 11)
	if s.whole {
		return int64(math.Round(math.Min(x, 1<<63-1024)))
	}
	return significant(x, 6)
}

func significant(x float64, digits int) float64 {
	var text [32]byte
	rounded, _ := strconv.ParseFloat(string(strconv.AppendFloat(text[:0], x, 'e', digits-1, 64)), 64)
	return rounded
}

func logOf(x *big.Rat) float64 {
	f, _ := x.Float64()
	return math.Log(f)
}
