//go:build !linux

package main

func mapped(string, int) string { return "" }
