// Package model holds the records of a target description: what package td loads, and package selector compiles.
//
// Every record keeps its position, down to the column inside a string. The records change with the format, so
// programs outside this module see only a td.Target, which hides them.
package model
