// Neurosweep runs sweeps of seeded experiments on neurons and perceptrons.
package main

import "github.com/neurosweep/neurosweep/cmd/cli"

func main() { cli.Main() }
