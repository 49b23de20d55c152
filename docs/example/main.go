// Example is neurosweep with one more kind of experiment.
package main

import "github.com/neurosweep/neurosweep/cmd/cli"

func main() { cli.Main(decision) }
