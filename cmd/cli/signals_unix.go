//go:build unix

package cli

import (
	"os"
	"syscall"
)

// schedulerSignals are how batch systems warn of a limit or of pre-emption.
var schedulerSignals = []os.Signal{syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGXCPU}
