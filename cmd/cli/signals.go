package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

// untilSignal ends the context at the first request to stop. Later ones are
// absorbed, since schedulers and wrappers send several while the save goes on.
func untilSignal(ctx context.Context) (context.Context, context.CancelFunc) {
	signals := append([]os.Signal{os.Interrupt, syscall.SIGTERM}, schedulerSignals...)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	// A sweep outlives whatever was reading its progress.
	signal.Ignore(syscall.SIGPIPE)
	return signal.NotifyContext(ctx, signals...)
}

func stoppedEarly(ctx context.Context) error {
	return &exitError{fmt.Errorf("stopped early (%w); what is finished is saved, and the same command resumes", context.Cause(ctx)), exitStopped}
}
