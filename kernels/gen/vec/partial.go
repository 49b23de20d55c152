package vec

// LoadOnly reads the chosen lanes, of 4 or 8 bytes, and makes the others zero.
// It does not touch their memory, so it is safe at the end of a slice.
func (l Lanes) LoadOnly(m Mask, from Mem) Vec {
	if l.w.AVX512() {
		return l.IfElseZero(m).Move(nil, from)
	}
	return l.Op("VPMASKMOV"+l.intSuffix(), nil, m, from)
}
