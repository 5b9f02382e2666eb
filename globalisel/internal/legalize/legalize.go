// Package legalize rewrites generic instructions until a target's rules can select them all.
package legalize
