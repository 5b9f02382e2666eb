// Package globalisel takes generic MIR to a target's instructions, by running that target's match table over it.
//
// A [Target] comes from a generated package, such as targets/x86, or from package selector. A function goes through
// these steps, of which only the last is always needed:
//
//   - An [Optimizer] applies combines and propagates constants.
//   - A [Legalizer] lowers calls, and rewrites whatever no rule would select.
//   - A [Selector] maps register banks and selects instructions.
//
// Nothing here knows any target: which bank an operand may take, and which instructions replace a
// generic one, both come from the table. The engine, not the table, decides when a load may be folded
// and keeps live physical registers intact. The package imports neither TOML nor expr.
package globalisel
