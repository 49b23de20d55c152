package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/klauspost/cpuid/v2"
	"github.com/spf13/cobra"

	"github.com/neurosweep/neurosweep/kernels/isa"
)

const modulePath = "github.com/neurosweep/neurosweep"

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		GroupID: groupLearn,
		Short:   "Print the build and the instruction set in use",
		Long: `Print the build, the instruction set in use and the version of each kind.
NEUROSWEEP_ISA=portable|avx2|avx512 caps the instruction set; results are the
same on each.`,
		Example: "  neurosweep version",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			var kinds []string
			for _, kind := range a.kinds {
				kinds = append(kinds, fmt.Sprintf("%s %d", kind.Name, kind.Version))
			}
			_, err := fmt.Fprintf(a.stdout, "neurosweep %s\nbuilt with: %s for %s/%s\ninstruction set: %s\nCPU: %s, %d usable\nkinds: %s\n",
				release(), runtime.Version(), runtime.GOOS, runtime.GOARCH, isa.Current(),
				cmp.Or(cpuid.CPU.BrandName, "unknown"), runtime.GOMAXPROCS(0), strings.Join(kinds, ", "))
			return err
		},
	}
}

// release is this module's version, also inside another module's program.
func release() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(build.Deps, &build.Main) {
			if module.Path == modulePath && module.Version != "" {
				return module.Version
			}
		}
	}
	return "(devel)"
}
