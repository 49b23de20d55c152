package dataset

import (
	"iter"

	"gonum.org/v1/gonum/mathext/prng"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/kernels/linear"
	"github.com/neurosweep/neurosweep/kernels/rng"
)

// Lanes is the number of runs in a [Block].
const Lanes = rng.Lanes

// Sets up to this many values take one random stream each, and are drawn side
// by side. Larger ones take a whole bank. It is part of what a seed means.
const maxLaneValues = 512

func (s Shape) fitsLanes() bool { return s.Points*s.Dims <= maxLaneValues }

// Bounds is what holds for every input of a set.
type Bounds struct {
	// Reach is at least the largest absolute value.
	Reach float64
	// Whole says that all are whole numbers.
	Whole bool
}

// Set is one run's points.
type Set struct {
	Shape
	Bounds
	// X holds input k of point i at i·Dims+k, and no bias. Y holds the labels, ±1.
	X, Y []float64
	// Start holds the initial weights of rng: numpy, bias first.
	Start []float64
	// Rows says which row of a file or gate each point is. It is nil for all of them in order.
	Rows []int
	// Taught says that the teacher separates the set, rounding errors included.
	Taught bool
	// Shared says that every seed has this set, at this address.
	Shared bool
}

// Block is the sets of consecutive seeds side by side. Where a [Set] holds a
// value at i, lane l holds it at i·Lanes+l.
type Block struct {
	Shape
	Bounds
	X, Y, Start []float64
	// Taught has a bit for each lane.
	Taught uint16
}

// Lane copies one set out of the block.
func (b *Block) Lane(lane int, dst *Set) *Set {
	*dst = Set{Shape: b.Shape, Bounds: b.Bounds, Taught: b.Taught>>lane&1 == 1,
		X: pick(dst.X, b.X, lane), Y: pick(dst.Y, b.Y, lane), Start: pick(dst.Start, b.Start, lane)}
	return dst
}

func pick(dst, rows []float64, lane int) []float64 {
	dst = linear.Resize(dst, len(rows)/Lanes)
	for i := range dst {
		dst[i] = rows[i*Lanes+lane]
	}
	return dst
}

func spread(rows, values []float64, lane int) []float64 {
	rows = linear.Resize(rows, len(values)*Lanes)
	for i, value := range values {
		rows[i*Lanes+lane] = value
	}
	return rows
}

// Drawer draws the sets of one cell at a time. The zero value is ready for
// [Drawer.Use]. What it returns is read-only, and valid until it draws another seed.
type Drawer struct {
	Shape
	TestPoints int

	cell   *experiments.Cell
	key    rng.Key
	recipe recipe
	numpy  bool
	table  *Set // the whole file or gate

	// These hold the values of block, set and testSet.
	side, single, testing sampler
	// The seeds that set and block hold, or -1.
	drawnFrom, blockFrom  int64
	block                 Block
	set, laneSet, testSet Set
	order, swaps          []int
	twister               *prng.MT19937
}

var (
	rootKey = rng.NewKey("dataset")
	testKey = rng.NewKey("dataset/test")
)

// Use chooses the cell.
func (d *Drawer) Use(c *experiments.Cell) (err error) {
	if c == d.cell {
		return nil
	}
	d.cell, d.table, d.drawnFrom, d.blockFrom = nil, nil, -1, -1
	d.Shape, d.TestPoints, d.numpy = ShapeOf(c), testPoints(c), c.Text("rng") == "numpy"
	d.recipe = recipe{inputs: c.Text("inputs"), labels: c.Text("labels"), noise: c.Float("label_noise"), dims: d.Dims, bias: d.Bias}
	d.key = rootKey.With(int64(d.Points)).With(int64(d.Dims)).WithText(d.recipe.inputs)
	var table *Set
	if c.Has("gate") {
		table = TruthTable(d.Dims, Truth(c.Text("gate"), d.Dims))
	} else if c.Has("data") {
		if table, err = fileTable(c); err != nil {
			return err
		}
	}
	if table != nil {
		own := *table
		own.Bias, own.Shared = d.Bias, Shared(c)
		d.table = &own
	}
	d.cell = c
	return nil
}

// Key names the cell's data, before the seed.
func (d *Drawer) Key() rng.Key { return d.key }

// InLanes reports whether [Drawer.Block] is cheaper than [Drawer.Set].
func (d *Drawer) InLanes() bool { return d.table == nil && !d.numpy && d.fitsLanes() }

// Block draws the sets of [Lanes] seeds from first on.
func (d *Drawer) Block(first int64) *Block {
	b := &d.block
	if d.blockFrom == first || d.blockFrom >= 0 && d.table != nil && d.table.Shared {
		return b
	}
	b.Shape, b.Taught, d.blockFrom = d.Shape, 0, first
	s := &d.side
	if d.InLanes() {
		s.bank.Seed(d.key, first)
		b.Bounds, b.Taught = d.recipe.bounds(), s.draw(&d.recipe, d.Points, Lanes)
		b.X, b.Y, b.Start = s.x, s.y, b.Start[:0]
		return b
	}
	for lane := range Lanes {
		set := d.Set(first + int64(lane))
		s.x, s.y, b.Start = spread(s.x, set.X, lane), spread(s.y, set.Y, lane), spread(b.Start, set.Start, lane)
		if b.Bounds = set.Bounds; set.Taught {
			b.Taught |= 1 << lane
		}
	}
	b.X, b.Y = s.x, s.y
	return b
}

// Set draws the set of one seed.
func (d *Drawer) Set(seed int64) *Set {
	s := &d.single
	switch {
	case d.InLanes():
		return d.block.Lane(d.laneOf(seed), &d.laneSet)
	case d.table != nil && d.table.Shared:
		return d.table
	case d.drawnFrom == seed:
		return &d.set
	}
	d.drawnFrom, d.set = seed, Set{Shape: d.Shape, Bounds: d.recipe.bounds(), Start: d.set.Start[:0]}
	switch {
	case d.table != nil:
		d.takeRows(&d.set, s, d.shuffle(seed, d.Points))
		s.addNoise(&d.recipe, d.key.With(seed))
	case d.numpy:
		d.drawNumPy(seed)
		s.addNoise(&d.recipe, d.key.With(seed))
	default:
		s.bank.Seed(d.key.With(seed), 0)
		d.set.Taught = s.draw(&d.recipe, d.Points, 1) != 0
	}
	d.set.X, d.set.Y = s.x, s.y
	return &d.set
}

// laneOf makes sure that the block holds the seed.
func (d *Drawer) laneOf(seed int64) int {
	if d.blockFrom < 0 || seed < d.blockFrom || seed >= d.blockFrom+Lanes {
		d.Block(seed)
	}
	return int(seed - d.blockFrom)
}

// Test draws the test points of one seed, in pieces. Each is valid until the next.
func (d *Drawer) Test(seed int64) iter.Seq[*Set] {
	return func(yield func(*Set) bool) {
		s, key, piece := &d.testing, testKey.With(int64(d.key)).With(seed), max(2048/d.Dims, Lanes)
		var rows []int
		switch {
		case d.TestPoints == 0:
			return
		case d.table != nil:
			rows = d.shuffle(seed, d.Points+d.TestPoints)[d.Points:]
		case d.InLanes():
			lane := d.laneOf(seed)
			s.teacher = pick(s.teacher, d.side.teacher, lane)
		default:
			d.Set(seed)
			s.teacher = append(s.teacher[:0], d.single.teacher...)
		}
		s.bank.Seed(key, 0)
		for done := 0; done < d.TestPoints; done += piece {
			n := min(piece, d.TestPoints-done)
			d.testSet = Set{Shape: Shape{n, d.Dims, d.Bias}, Bounds: d.recipe.bounds()}
			if rows != nil {
				d.takeRows(&d.testSet, s, rows[done:][:n])
			} else {
				s.x = s.inputs(s.x, d.recipe.inputs, n*d.Dims)
				s.teach(&d.recipe, n, 1)
			}
			s.flip(d.recipe.noise)
			if d.testSet.X, d.testSet.Y = s.x, s.y; !yield(&d.testSet) {
				return
			}
		}
	}
}

// shuffle gives the first n rows of the seed's random order of the table. The
// whole table, when all of it is trained on, stays in its own order.
func (d *Drawer) shuffle(seed int64, n int) []int {
	for i := len(d.swaps) - 1; i >= 0; i-- {
		d.order[i], d.order[d.swaps[i]] = d.order[d.swaps[i]], d.order[i]
	}
	d.swaps = d.swaps[:0]
	rows := d.table.Points
	for len(d.order) < rows {
		d.order = append(d.order, len(d.order))
	}
	if d.Points < rows {
		stream := d.key.With(seed).With(-1).Stream()
		for i := range n {
			j := i + stream.IntN(rows-i)
			d.order[i], d.order[j], d.swaps = d.order[j], d.order[i], append(d.swaps, j)
		}
	}
	return d.order[:n]
}

func (d *Drawer) takeRows(set *Set, s *sampler, rows []int) {
	dims := d.Dims
	set.Bounds, set.Rows = d.table.Bounds, rows
	s.x, s.y = roomFor(s.x, len(rows)*dims), roomFor(s.y, len(rows))
	for i, row := range rows {
		copy(s.x[i*dims:][:dims], d.table.X[row*dims:])
		s.y[i] = d.table.Y[row]
	}
}

// drawNumPy follows NumPy's legacy generator.
func (d *Drawer) drawNumPy(seed int64) {
	if d.twister == nil {
		d.twister = prng.NewMT19937()
	}
	twister, s := d.twister, &d.single
	twister.Seed(uint64(seed))
	uniform := func() float64 {
		high := uint64(twister.Uint32() >> 5)
		return float64(high<<26|uint64(twister.Uint32()>>6)) / (1 << 53)
	}
	s.x, s.y = roomFor(s.x, d.Points*d.Dims), roomFor(s.y, d.Points)
	for k := range d.Dims {
		for i := range d.Points {
			s.x[i*d.Dims+k] = uniform()
		}
	}
	for i := range s.y {
		s.y[i] = sign(twister.Uint32()&1 == 1)
	}
	for range d.Weights() {
		d.set.Start = append(d.set.Start, uniform()*0.01)
	}
}
