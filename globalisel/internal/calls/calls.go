// Package calls lowers arguments, calls and returns by a target's calling conventions.
package calls
