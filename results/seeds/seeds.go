// Package seeds holds sets of seeds as ranges, so that their size follows the
// number of gaps and not the number of runs.
package seeds

import (
	"slices"
	"sort"
)

// Range is the seeds From ≤ s < To.
type Range struct{ From, To int64 }

// Len is the number of seeds.
func (r Range) Len() int64 { return max(r.To-r.From, 0) }

// Contains reports whether the seed is in the range.
func (r Range) Contains(seed int64) bool { return r.From <= seed && seed < r.To }

// Intersect is the seeds in both ranges, which may be none.
func (r Range) Intersect(other Range) Range {
	return Range{max(r.From, other.From), min(r.To, other.To)}
}

// Set is ranges in rising order, none empty and no two touching.
type Set []Range

// Count is the number of seeds.
func (s Set) Count() (n int64) {
	for _, r := range s {
		n += r.Len()
	}
	return n
}

// after is the ranges that end above the seed.
func (s Set) after(seed int64) Set {
	return s[sort.Search(len(s), func(i int) bool { return s[i].To > seed }):]
}

// Contains reports whether the seed is in the set.
func (s Set) Contains(seed int64) bool {
	rest := s.after(seed)
	return len(rest) > 0 && rest[0].From <= seed
}

// Add puts a range into the set. Like append, it may reuse the set's memory.
func (s Set) Add(r Range) Set {
	if r.Len() == 0 {
		return s
	}
	first := len(s) - len(s.after(r.From-1))
	last := first
	for ; last < len(s) && s[last].From <= r.To; last++ {
		r = Range{min(r.From, s[last].From), max(r.To, s[last].To)}
	}
	return slices.Replace(s, first, last, r)
}

// Union is a new set of the seeds in either.
func (s Set) Union(other Set) (union Set) {
	for len(s)+len(other) > 0 {
		if len(s) == 0 || len(other) > 0 && other[0].From < s[0].From {
			s, other = other, s
		}
		union, s = union.Add(s[0]), s[1:]
	}
	return union
}

// Intersect is a new set of the seeds in both.
func (s Set) Intersect(other Set) (both Set) {
	for _, r := range s {
		for _, o := range other.after(r.From) {
			if o.From >= r.To {
				break
			}
			both = append(both, r.Intersect(o))
		}
	}
	return both
}

// Minus is a new set of the seeds that are not in the other.
func (s Set) Minus(other Set) (rest Set) {
	for _, r := range s {
		for _, o := range other.after(r.From) {
			if o.From >= r.To {
				break
			}
			if o.From > r.From {
				rest = append(rest, Range{r.From, o.From})
			}
			r.From = o.To
		}
		if r.Len() > 0 {
			rest = append(rest, r)
		}
	}
	return rest
}
