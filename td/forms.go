package td

import (
	"slices"

	"github.com/tblgen/tblgen/internal/spelling"
	"github.com/tblgen/tblgen/internal/tomlin"
)

// form lists the keys of one kind of table. The loader and the JSON Schema both follow from the forms.
type form struct {
	what string
	keys []key
}

type key struct {
	name  string
	shape shape
	doc   string
}

// shape is what a value can be.
type shape struct {
	kind    tomlin.Kind // tomlin.Other for any
	list    bool        // an array of them, or one alone
	spelt   bool        // an integer or boolean may stand for the string
	choices []string
	form    *form  // of a table with fixed keys
	entries *shape // of a table of names
	or      *shape
	needed  bool
}

func (f *form) names() []string {
	var names []string
	for _, k := range f.keys {
		names = append(names, k.name)
	}
	return names
}

func tableOf(f *form) shape        { return shape{kind: tomlin.Table, form: f} }
func namesOf(s shape) shape        { return shape{kind: tomlin.Table, entries: &s} }
func someOf(words ...string) shape { return shape{kind: tomlin.String, list: true, choices: words} }

func needed(s shape) shape {
	s.needed = true
	return s
}

func either(s, other shape) shape {
	s.or = &other
	return s
}

var (
	anything  = shape{}
	aString   = shape{kind: tomlin.String}
	aSpelling = shape{kind: tomlin.String, spelt: true}
	anInteger = shape{kind: tomlin.Integer}
	aBoolean  = shape{kind: tomlin.Boolean}
	someNames = shape{kind: tomlin.String, list: true}
	spellings = shape{kind: tomlin.String, spelt: true, list: true}

	instrProperties  = []string{"load", "store", "effects", "terminator", "early_clobber", "return"}
	opcodeProperties = []string{"load", "store", "effects", "terminator", "commutative"}
	byteOrders       = []string{"little", "big"}

	docKey      = key{"doc", aString, "A description, for the reference pages."}
	unusedKey   = key{"unused", aString, "Why it is here though nothing uses it. It keeps check from warning."}
	requiresKey = key{"requires", someNames, `The features that it needs. "!avx" rules one out.`}
	whereKey    = key{"where", spellings, "Conditions on what is matched, such as isPow2(c). All must hold."}
	frameKey    = key{"frame", someOf(spelling.FrameFlags...), "What it makes true of the function's frame."}
	beatsKey    = key{"beats", someNames, `The rules that it goes before where they would tie. "*" stands for any text.`}
	addedKey    = key{"added_complexity", anInteger, "Rules go by three times the instructions that they cover, plus this; the greater first."}
	rankKey     = key{"rank", anInteger, "Of rules that have the same complexity and cost, that of lower rank goes first; 0 by default."}
	doesShape   = either(aSpelling, namesOf(aSpelling))

	templateKeys = []key{
		{"for", namesOf(anything), "Makes a record for each combination of these variables. A value is an array, a table, a range such as 0..7, or the name of a list."},
		{"if", aString, `A condition, such as "{w} > 8", that keeps some of the combinations.`},
		{"with", namesOf(anything), "Variables that have one value."},
		{"extends", someNames, "Entries of [bases], which give the keys that this record lacks."},
	}
	ruleKeys = []key{
		{"name", needed(aString), "Its name."},
		{"match", aString, "A pattern of generic operations, such as (add $a, imm:$c)."},
		whereKey,
		{"let", namesOf(aSpelling), "Numbers, lists and masks computed from what is matched, for use in emit and where."},
		{"emit", spellings, "What takes the place of match: one pattern, or several in order."},
		requiresKey,
		{"cost", anInteger, "Takes the place of the summed cost of what it emits."},
		unprovedKey,
		docKey,
	}
)

func recordForm(what string, keys ...key) *form { return &form{what, append(keys, templateKeys...)} }

var (
	featureForm = &form{"a feature", []key{{"implies", someNames, "The features that come with it."}, unusedKey, docKey}}
	subRegForm  = &form{"a sub-register index", []key{
		{"offset", anInteger, "Its lowest bit; 0 by default."},
		{"size", needed(anInteger), "Its width in bits."},
		docKey,
	}}
	registerForm = recordForm("a register",
		key{"name", needed(aString), "As MIR writes it, without the $."},
		key{"size", needed(anInteger), "Its width in bits."},
		key{"subs", namesOf(aString), "Its next smaller parts, by sub-register index."},
		key{"flags", someNames, "The named bits of a flags register."},
		key{"reserved", aBoolean, "Whether it has a fixed job, and is never allocated."},
		key{"holds", anInteger, "The number that it always reads as."},
		key{"address_space", anInteger, "The address space that starts where it points."},
		key{"program_counter", aBoolean, "Whether a symbol beside it in an address is made relative to it."},
		key{"points_to_itself", aBoolean, "Whether the word that it points to always holds its own address."},
		docKey,
	)
	classForm = &form{"a class", []key{
		{"size", needed(anInteger), "The width of its values in bits."},
		{"registers", needed(someNames), "Its members. A range such as r0..7 stands for several."},
		{"narrow", shape{kind: tomlin.Integer, list: true}, "Smaller widths that it also holds, with the bits above them undefined."},
		{"vectors", aBoolean, "Whether it holds vectors too, other than those of one-bit lanes."},
		{"masks", aBoolean, "Whether it is for vectors of one-bit lanes, and no other value goes there unless a rule names its type."},
		{"clears", aBoolean, "Whether an instruction that writes one of its registers clears the rest of the register that this is a part of."},
		requiresKey, unusedKey, docKey,
	}}
	bankForm = &form{"a bank", []key{
		{"classes", needed(someNames), "Its classes. The first that holds a width is that width's default."},
		{"size", anInteger, "The width in bits that no class in it may exceed."},
		{"rank", anInteger, "Banks of lower rank are preferred."},
		{"copy_cost", anInteger, "The cost of a copy into it from another bank; 2 by default."},
		docKey,
	}}
	relocationForm = &form{"a relocation", []key{
		{"flag", needed(aString), "As MIR writes it in target-flags(…)."},
		{"got", aBoolean, "Whether it names an entry of the global offset table."},
		{"does", aString, "The number that it stands for, or that its entry holds, as a pattern over $g and the reserved registers."},
		docKey,
	}}
	opcodeForm = &form{"an opcode", []key{
		{"signature", needed(aString), `Its results and operands, such as "x = x:$a x:$b". x, y, z and ptr stand for types.`},
		{"does", doesShape, "Its meaning, as a pattern over the names in its signature, or a pattern for each result."},
		{"properties", someOf(opcodeProperties...), "What it does beside computing a value. With this key, even as [], does can be left out."},
		docKey,
	}}
	immediateForm = &form{"an immediate", []key{
		{"size", needed(anInteger), "Its width in bits."},
		{"where", aString, "A condition on value, which every rule that fills it gets."},
		docKey,
	}}
	enumValueForm = &form{"an enum's value", []key{
		{"value", needed(anInteger), "The number that MIR holds."},
		{"does", aString, "The condition on flags that it stands for."},
		docKey,
	}}
	instrForm = recordForm("an instruction",
		key{"name", needed(aString), "As MIR writes it."},
		key{"outs", aString, `Its results, such as "gr32:$dst".`},
		key{"ins", aString, `Its operands, such as "gr32:$a, addr:$p".`},
		key{"tied", namesOf(aString), "For a result, the operand that it overwrites."},
		key{"defs", someNames, "Other registers that it writes."},
		key{"uses", someNames, "Other registers that it reads."},
		key{"does", doesShape, "Its meaning as a pattern, which also selects it, or a pattern for each result."},
		key{"sets", namesOf(aSpelling), "A pattern for each flag that it leaves a known value in."},
		key{"defaults", namesOf(aSpelling), "For each operand that does leaves out, what the rule made from does puts there."},
		key{"let", namesOf(aSpelling), "The mask of a shuffle in does, computed from its operands."},
		key{"selects", aBoolean, "false keeps does from becoming a rule."},
		whereKey, requiresKey, addedKey, rankKey, beatsKey,
		key{"cost", anInteger, "1 by default."},
		key{"otherwise", aSpelling, "What a lane of its result holds where does gives poison."},
		key{"clears", aBoolean, "Whether writing a result clears the rest of the register that this is a part of. By default, its class says."},
		key{"ordering", aString, `The atomic ordering that it gives its access, such as "acquire", or the operand that holds its number, such as "$o".`},
		key{"align", anInteger, "The alignment in bytes that its access needs."},
		key{"properties", someOf(instrProperties...), "What it does beyond what does shows. With this key, even as [], does can be left out."},
		key{"flags", someOf(spelling.Flags...), "MIR flags that it carries."},
		frameKey,
		key{"preserves", aString, "For a call that rules emit, the name of its register mask."},
		key{"asm", aString, `How an assembler writes it, such as "add $dst, $a, $b".`},
		key{"encoding", aString, "Its bytes or bits, in the notation of the target's back end."},
		expandsKey,
		docKey,
	)
	ruleForm     = recordForm("a rule", append(slices.Clone(ruleKeys), frameKey, addedKey, rankKey, beatsKey)...)
	fragmentForm = recordForm("a fragment", append(slices.Clone(ruleKeys), beatsKey, unusedKey)...)
	combineForm  = recordForm("a combine", append(slices.Clone(ruleKeys), lanewiseKey,
		key{"inexact", someOf(fastMathFlags...), "It changes floating-point results, and fires only where every such operation has these flags."})...)
	holeForm = recordForm("a hole",
		key{"match", someNames, "The patterns that need no rule. Without it, the hole takes in every opcode."},
		whereKey, requiresKey,
		key{"reason", needed(aString), "Why no rule is needed."},
	)
	useForm = &form{"a use", append([]key{{"template", needed(aString), "The entry of [templates] to expand."}}, templateKeys[:3]...)}

	recordKeys = []key{
		{"register", tableOf(registerForm), "A physical register."},
		{"instruction", tableOf(instrForm), "An instruction of the target."},
		{"fragment", tableOf(fragmentForm), "A named pattern. Fragments that share a name are alternatives."},
		{"rule", tableOf(ruleForm), "A rule that selects generic instructions."},
		{"combine", tableOf(combineForm), "A rewrite from generic to generic instructions."},
		{"legalize", tableOf(legalizeForm), "What to do with generic instructions that no rule selects."},
		{"hole", tableOf(holeForm), "Instructions that are meant to have no rule."},
		{"intrinsic", tableOf(intrinsicForm), "What an intrinsic means, so that its rules can be proved."},
		{"use", tableOf(useForm), "The records of a template."},
	}
	templateForm = &form{"a template", append([]key{{"params", someNames, "The variables that a use must give."}, docKey}, recordKeys...)}

	settingKeys = []key{
		{"format", anInteger, "The version of the format: 1."},
		{"name", aString, "The target's name, and by default its package's."},
		{"pointer_size", anInteger, "The width of a pointer in bits; 64 by default."},
		{"endian", shape{kind: tomlin.String, choices: byteOrders}, "The byte order; little by default."},
		{"acquire_is_seq_cst", aBoolean, "Whether a load that acquires is sequentially consistent too, because every seq_cst write is a full barrier."},
		{"default_cpu", aString, "The CPU of a function that names none."},
		{"backend", aString, "The Go package that has the mechanics of its frames and encodings, which compile needs: x86 or riscv64."},
	}
	fileKeys = []key{
		{"include", someNames, "More files, relative to this one. * and ** are globs."},
		{"extends", aString, "The target that this one adds to: a built-in name, or a path relative to this file."},
		{"without", someNames, `Rules, instructions and combines of the extended target to leave out. "*" stands for any text.`},
	}
	tableKeys = []key{
		{"features", namesOf(tableOf(featureForm)), "What only some CPUs have."},
		{"cpus", namesOf(someNames), "For each CPU, its features and the CPUs whose features it has."},
		{"subregs", namesOf(tableOf(subRegForm)), "Sub-register indices."},
		{"classes", namesOf(tableOf(classForm)), "Sets of registers that an operand can take."},
		{"banks", namesOf(tableOf(bankForm)), "Sets of classes between which copies are cheap."},
		{"relocations", namesOf(tableOf(relocationForm)), "Ways to refer to a global other than by its address."},
		{"opcodes", namesOf(tableOf(opcodeForm)), "Generic opcodes of the target's own: divw is G_DIVW."},
		{"conventions", namesOf(tableOf(conventionForm)), "Calling conventions."},
		{"immediates", namesOf(tableOf(immediateForm)), "Types of immediate operand."},
		{"enums", namesOf(namesOf(either(anInteger, tableOf(enumValueForm)))), "Types of operand whose values have names."},
		{"operands", namesOf(aString), `Names for several operands of an instruction, such as "gr64, simm32".`},
		{"yields", namesOf(tableOf(yieldForm)), "What the operands that a fragment yields stand for."},
		{"maps", namesOf(namesOf(aString)), "Maps from a compare's predicate to a value of an enum."},
		{"conditions", namesOf(aString), `Named conditions, with keys such as "fits(c)".`},
		{"lists", namesOf(anything), `Named lists, for use under for. A key such as "alu(name, op)" names the columns of rows.`},
		{"bases", namesOf(namesOf(anything)), "Keys that records can take with extends."},
		{"templates", namesOf(tableOf(templateForm)), "Named groups of records, which a use expands."},
	}
	fileForm = &form{"a target file", slices.Concat(settingKeys, fileKeys, recordKeys, tableKeys)}

	settings    = (&form{keys: settingKeys}).names()
	namedTables = (&form{keys: tableKeys}).names()
	recordKinds = (&form{keys: recordKeys}).names()
)
