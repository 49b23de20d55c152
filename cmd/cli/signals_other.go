//go:build !unix

package cli

import "os"

var schedulerSignals []os.Signal
