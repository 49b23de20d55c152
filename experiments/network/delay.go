package network

// volley is the spikes of one step, in the order of their neurons.
type volley struct{ exc, inh []uint32 }

// delayLine holds spikes from when they are fired until they arrive.
type delayLine struct {
	spikes []uint32
	head   int
	// sizes is a ring with a place for each step of the latency.
	sizes       []volleySize
	read, write int
}

type volleySize struct{ exc, all int32 }

// arrivals takes out the next volleys, which stay valid until the next call.
func (d *delayLine) arrivals(volleys []volley) {
	if d.head > 1024 && d.head >= len(d.spikes)/2 {
		d.spikes, d.head = d.spikes[:copy(d.spikes, d.spikes[d.head:])], 0
	}
	for k := range volleys {
		size := d.sizes[d.read]
		spikes := d.spikes[d.head : d.head+int(size.all) : len(d.spikes)]
		volleys[k] = volley{spikes[:size.exc], spikes[size.exc:]}
		d.head += len(spikes)
		if d.read++; d.read == len(d.sizes) {
			d.read = 0
		}
	}
}

// send puts in what the tiles fired in step k of their block, and returns it.
func (d *delayLine) send(tiles []*tile, k, excitatory int) []uint32 {
	from := len(d.spikes)
	for _, t := range tiles {
		d.spikes = append(d.spikes, t.spikes[t.ends[k]:t.ends[k+1]]...)
	}
	spikes := d.spikes[from:]
	size := volleySize{all: int32(len(spikes))}
	for _, source := range spikes {
		size.exc += int32((source - uint32(excitatory)) >> 31) // no branch to mispredict
	}
	d.sizes[d.write] = size
	if d.write++; d.write == len(d.sizes) {
		d.write = 0
	}
	return spikes
}
