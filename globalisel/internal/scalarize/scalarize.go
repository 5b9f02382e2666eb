// Package scalarize splits vectors into their lanes.
package scalarize
