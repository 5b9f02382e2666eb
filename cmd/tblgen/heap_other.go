//go:build !linux

package main

func useHugePages(int) {}

func isMemoryCapped() bool { return false }
