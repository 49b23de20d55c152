package stats

import "math"

// z975 is the 97.5% point of the normal distribution.
const z975 = 1.959963984540054

// Products are rounded by float64() before they are added, so that no
// architecture fuses them and a summary has the same bits everywhere.

// wilson is Wilson's 95% score interval for a probability.
func wilson(events, trials int64) (lo, hi float64) {
	k, n := float64(events), float64(trials)
	centre := k + z975*z975/2
	spread := float64(z975 * math.Sqrt(k*float64(trials-events)/n+z975*z975/4))
	lo, hi = (centre-spread)/(n+z975*z975), (centre+spread)/(n+z975*z975)
	if events == 0 {
		lo = 0
	}
	if events == trials {
		hi = 1
	}
	return lo, hi
}

// student975 holds the 97.5% points of Student's t for 1 to 30 degrees of freedom.
var student975 = [...]float64{
	12.70620473617, 4.302652729749, 3.182446305284, 2.776445105198, 2.570581835636,
	2.446911851145, 2.364624251593, 2.306004135204, 2.262157162798, 2.228138851986,
	2.200985160092, 2.178812829667, 2.160368656463, 2.144786687918, 2.131449545560,
	2.119905299221, 2.109815577833, 2.100922040241, 2.093024054408, 2.085963447266,
	2.079613844728, 2.073873067904, 2.068657610419, 2.063898561628, 2.059538552753,
	2.055529438643, 2.051830516480, 2.048407141795, 2.045229642133, 2.042272456301,
}

// student is the 97.5% point of Student's t. Past the table it is the
// Cornish–Fisher series in 1/df, which is good to 2·10⁻⁸ there. A library
// routine would use math.Exp and math.Log, whose last bits depend on the CPU.
func student(df int64) float64 {
	if df <= int64(len(student975)) {
		return student975[df-1]
	}
	const (
		z, z2 = z975, z975 * z975
		g1    = z * (z2 + 1) / 4
		g2    = z * ((5*z2+16)*z2 + 3) / 96
		g3    = z * (((3*z2+19)*z2+17)*z2 - 15) / 384
		g4    = z * ((((79*z2+776)*z2+1482)*z2-1920)*z2 - 945) / 92160
	)
	v := float64(df)
	return z + (g1+(g2+(g3+g4/v)/v)/v)/v
}
