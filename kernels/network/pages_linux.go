package network

import "syscall"

// preferHugePages saves page faults and TLB misses. It is only advice.
func preferHugePages(memory []byte) { _ = syscall.Madvise(memory, syscall.MADV_HUGEPAGE) }
