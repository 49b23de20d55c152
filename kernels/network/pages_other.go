//go:build !linux

package network

func preferHugePages([]byte) {}
