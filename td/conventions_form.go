package td

import "github.com/tblgen/tblgen/internal/tomlin"

func oneOf(words ...string) shape { return shape{kind: tomlin.String, choices: words} }

// In each choice, the first word is the default.
var (
	floatRegistersForm = &form{"an entry of floats", []key{
		{"sizes", needed(shape{kind: tomlin.Integer, list: true}), "The widths in bits of the floats that it is about."},
		{"arguments", someNames, "The registers of such arguments, in order."},
		{"results", someNames, "The registers of such results, in order."},
		{"boxed", aBoolean, "Whether the rest of a register that a float does not fill is all ones."},
		requiresKey,
	}}
	conventionForm = &form{"a calling convention", []key{
		{"serves", needed(someNames), "The conventions of LLVM IR that it stands for. ccc is that of C."},
		{"preserved", someNames, "The registers that a call leaves as they were."},
		{"arguments", someNames, "The registers of integer and pointer arguments, in order."},
		{"results", needed(someNames), "The registers of integer and pointer results, in order."},
		{"floats", tableOf(floatRegistersForm), "The registers of floats. A float of a width that is not listed is passed as an integer."},
		{"most_results", anInteger, "How many registers of all kinds the results can take together; by default all that are listed."},
		{"spare_floats", oneOf("stack", "integers"), "Where floats go once their registers are used up."},
		{"pairs", oneOf("whole", "split"), "Whether an integer of two words can be split between the last register and the stack."},
		{"large", oneOf("value", "reference"), "How byval arguments, and integers of more than two words, are passed."},
		{"returns_pointer", aBoolean, "Whether a function that is told where to put its result returns that pointer."},
		{"extend_arguments", anInteger, "The width to which a signext or zeroext argument is extended."},
		{"extend_results", anInteger, "The width to which a signext or zeroext result is extended."},
		{"assume_extended", anInteger, "The width to which whoever takes such a value can rely on its extension."},
		{"always_signed", anInteger, "Integers of this width are extended by the sign, however they are marked."},
		{"unnamed_floats", oneOf("floats", "integers"), `Which registers the floats after a "..." take.`},
		{"unnamed_pairs", oneOf("any", "even"), `At which place among the arguments' registers two words after a "..." can start.`},
		{"float_count", aString, "The register that tells a variadic function how many float registers are in use."},
		{"va_list", someOf(vaFieldNames...), "The members of a va_list, in order. Without it, no function can use va_start."},
		{"call", needed(aString), "The instruction that calls a global."},
		{"call_indirect", needed(aString), "The instruction that calls the address in a register."},
		{"tail_call", aString, "The instruction that leaves a function for a global."},
		{"tail_call_indirect", aString, "The instruction that leaves a function for the address in a register."},
		{"return", needed(aString), "The instruction that returns."},
		docKey,
	}}
)

// vaFieldNames lists the members of a va_list, by mir.VaField.
var vaFieldNames = []string{"next", "saved", "integer_offset", "float_offset"}
