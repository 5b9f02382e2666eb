package machine_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/importer/machine"
	"github.com/tblgen/tblgen/internal/importer/mapping"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/td"
	"github.com/tblgen/tblgen/td/tablegen"
)

var update = flag.Bool("update", false, "rewrite testdata/toy.toml")

// read reads a target that goes on from Classes.td.
func read(t *testing.T, text, mapped string) (*machine.Target, error) {
	t.Helper()
	records, err := tablegen.Parse("test.td", "include \"Classes.td\"\n"+text, tablegen.Options{IncludeDirs: []string{"testdata"}})
	if err != nil {
		t.Fatal(err)
	}
	m, err := mapping.Parse(&diag.File{Name: "mapping.toml", Text: "format = 1\n" + mapped})
	if err != nil {
		t.Fatal(err)
	}
	return machine.New(records, m)
}

const toy = "include \"Toy.td\"\n"

func readToy(t *testing.T, more, mapped string) *machine.Target {
	t.Helper()
	target, err := read(t, toy+more, mapped)
	if err != nil {
		t.Fatal(err)
	}
	return target
}

// check loads and compiles a target's TOML, which must have no fault and must mean what the model says.
func check(t *testing.T, target *machine.Target) *td.Target {
	t.Helper()
	files := fstest.MapFS{"target.toml": {Data: []byte("format = 1\nname = \"test\"\ninclude = \"*.toml\"\n")}}
	for i, piece := range target.Pieces() {
		name := fmt.Sprintf("%03d.toml", i/1000)
		if files[name] == nil {
			files[name] = new(fstest.MapFile)
		}
		files[name].Data = append(files[name].Data, piece.Text...)
	}
	loaded, err := td.LoadFS(files, ".")
	if err == nil {
		_, err = selector.Compile(loaded)
	}
	if err != nil {
		t.Fatalf("%.3000s", err)
	}
	m := model.Of(loaded).Machine
	for _, r := range target.Registers {
		id, ok := m.Register(r.Name)
		if r.LeftOut == "" && (!ok || m.Registers[id].Bits != r.Bits || m.Registers[id].Reserved != r.Reserved) {
			t.Fatalf("register %s did not load as it is", r.Name)
		}
		for _, s := range r.Subs {
			if got := m.Registers[m.Sub(id, m.SubReg(s.Index.Name))].Name; got != s.Register.Name {
				t.Fatalf("%s.%s loaded as %q, not %s", r.Name, s.Index.Name, got, s.Register.Name)
			}
		}
	}
	return loaded
}

func toml(target *machine.Target) string {
	var texts []string
	for _, piece := range target.Pieces() {
		texts = append(texts, piece.Text)
	}
	text := strings.Join(texts, "\n") + "\n"
	for _, o := range target.Omissions() {
		text += fmt.Sprintf("# left out, at line %d: %s %s: %s\n", diag.OfRecord(o.Record).Line(), o.Kind, o.Name, o.Reason)
	}
	return text
}

func TestToy(t *testing.T) {
	target := readToy(t, "", "")
	got := toml(target)
	if *update {
		if err := os.WriteFile("testdata/toy.toml", []byte(got), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got != strings.ReplaceAll(llvmtest.Read(t, "testdata/toy.toml"), "\r\n", "\n") {
		t.Errorf("testdata/toy.toml is not what is written now; compare it after -update:\n%s", got)
	}
	check(t, target)
}

func TestVariations(t *testing.T) {
	const pointerKinds = `
		def ptr_rc : PointerLikeRegClass<0>; def ptr_rc_low : PointerLikeRegClass<1>; def ptr_rc_tail : PointerLikeRegClass<2>;
		def Wide_Low : Class<[i64], (add X0)>;
		def USE : Op<(outs), (ins ptr_rc:$a, ptr_rc_low:$b, ptr_rc_tail:$c)>;`
	for _, c := range []struct{ name, more, mapping, want, absent string }{
		{name: "default mode", mapping: `hardware_mode = "DefaultMode"`, want: `address = "narrow, wideindex, imm"`},
		{
			name: "class of another mode", more: `def Short : ValueTypeByHwMode<[DefaultMode], [i32]>; def Other : HwMode<[]>;
				def Odd : ValueTypeByHwMode<[Other], [i8]>; def Odds : Class<[Odd], (add B0)>; def ODD : Op<(outs), (ins Odds:$a)>;`,
			want: "instruction ODD: it is not for the hardware mode Long",
		},
		{
			name: "tuple in a tuple", more: `def third : SubRegIndex<64, 128>; let CoveringSubRegIndices = [even, odd] in def both : SubRegIndex<128>;
				def Triples : RegisterTuples<[even, odd, third], [(add X0), (add X1), (add X2)]>;`,
			want: `both = "x0_x1"`,
		},
		{name: "several defaults", more: `def two : OperandWithDefaultOps<i32, (ops 1, 2)>; def USE : Op<(outs), (ins two:$a)>;`, want: `two = "imm, imm"`},
		{
			name: "opcode of a node", want: "instruction G_TWIST", absent: "G_SPIN",
			more: `class GINodeEquiv<Instruction i> { Instruction I = i; } def G_SPIN : Op<(outs), (ins)> { bit isPreISelOpcode = 1; } def : GINodeEquiv<G_SPIN>;`,
		},
		{name: "top keys", mapping: "pointer_size = 32\nendian = \"big\"\ndefault_cpu = \"big-1\"", want: "pointer_size = 32\nendian = \"big\"\ndefault_cpu = \"big-1\""},
		{name: "guessed pointer classes", more: pointerKinds, want: `ins = "wide:$a, wide_low:$b, imm:$c"`},
		{name: "unknown pointer class", more: pointerKinds, want: "pointer class ptr_rc_tail: C++ chooses"},
		{name: "mapped pointer class", more: pointerKinds, mapping: "[pointer_classes]\nptr_rc_tail = \"WideIndex\"", want: `wide_low:$b, wideindex:$c"`},
		{name: "own", mapping: `own = ["LOAD*"]`, want: `name = "ADD"`, absent: `name = "LOAD`},
		{name: "reserved", mapping: "[registers.X1]\nreserved = true", want: "ins = \"wide:$x1, x0:$x0\"\ndefs = [\"x0\", \"flags\"]\nuses = \"x1\""},
		{name: "flags", mapping: "[registers.flags]\nflags = [\"z\", \"c\"]", want: "name = \"flags\"\nsize = 32\nflags = [\"z\", \"c\"]"},
		{name: "class", mapping: "[classes.Narrow]\nnarrow = [16]\nclears = true", want: "[classes.narrow]\nsize = 32\nnarrow = \"16\"\nclears = true"},
		{name: "class with a feature", mapping: "[classes.Narrow]\nrequires = \"float\"", want: "requires = \"float\"\nregisters"},
		{name: "bank order", mapping: "[banks]\nfpr = [\"Sparse\"]\ngpr = [\"Wide\"]", want: "[banks.fpr]\nrank = 0\nclasses = [\"sparse\", \"vectors\""},
		{name: "new bank", mapping: "[banks]\nk = [\"Masks\", \"MaskPairs\"]", want: "[banks.k]\nrank = 2\nclasses = [\"masks\", \"maskpairs\"]"},
		{name: "bank named as a class", more: `def : RegisterBank<"Masks", [Masks]>;`, want: "[banks.masks_bank]"},
		{name: "odd register", more: `def "a b" : Reg; def x0 : Reg; let Uses = [x0] in def USE : Op<(outs), (ins)>;`, want: "register x0: MIR cannot tell it from X0"},
		{name: "odd class", more: `def Block : Class<[i64], (add X0)>; def None : Class<[i64], (add)>;`, want: "class None: it has no register"},
		{name: "odd operands", more: `def USE : Op<(outs Wide:$a), (ins Wide:$a, Wide, Wide:$_)>;`, want: `ins = "wide:$a_, wide:$op2, wide:$op3"`},
		{name: "odd feature", more: `def : SubtargetFeature<"a\"b", "", "", "">;`, want: `feature a"b: its name`},
		{name: "feature twice", more: `def : SubtargetFeature<"float", "", "", "", [HasMasks, SlowShift]>;`, want: `float = { implies = "slow-shift" }`},
		{name: "built-in name", more: `def POOL : Op<(outs), (ins)>;`, want: "instruction POOL: its name is that of a built-in"},
		{name: "many operands", more: `def MANY : Op<(outs), !dag(ins, !listsplat(Wide, 65), ?)>;`, want: "instruction MANY: an instruction can have at most 64"},
		{name: "many classes", more: `foreach n = 1...500 in def C#n : Class<[i64], (add X0)>;`, want: "class C500: a target can have at most 500 classes"},
		{name: "many features", more: `foreach n = 1...512 in def : SubtargetFeature<"f"#n, "", "", "">;`, want: "feature f512: a target can have at most 512"},
		{name: "many banks", more: `foreach n = 1...120 in { def R#n : Reg; def C#n : Class<[i64], (sequence "R%u", n, n)>; }`, want: `"c119", "c120"`},
	} {
		t.Run(c.name, func(t *testing.T) {
			target := readToy(t, c.more, c.mapping)
			check(t, target)
			if got := toml(target); !strings.Contains(got, c.want) || c.absent != "" && strings.Contains(got, c.absent) {
				t.Errorf("want %s, and not %q, in\n%s", c.want, c.absent, got)
			}
		})
	}
}

func TestInfer(t *testing.T) {
	target := readToy(t, "", "")
	for name, want := range map[string]string{"MYSTERY": `"store"`, "LOAD": `["load", "store"]`, "CALL": `["load", "store", "effects"]`} {
		in := target.Instructions[slices.IndexFunc(target.Instructions, func(in *machine.Instruction) bool { return in.Name == name })]
		in.Infer(false, true, false)
		pieces := target.Pieces()
		text := pieces[slices.IndexFunc(pieces, func(p machine.Piece) bool { return p.Record == in.Record })].Text
		if !strings.Contains(text, "properties = "+want+"\n") {
			t.Errorf("want the properties %s in\n%s", want, text)
		}
	}
}

func TestWarnings(t *testing.T) {
	const entries = "own = \"LOAF\"\n[registers.X9]\nreserved = true\n[classes.\"Q*\"]\nclears = true\n[banks]\nk = [\"Flags\", \"Maskz\"]\n"
	var got []string
	for _, w := range readToy(t, "", entries).Warnings() {
		got = append(got, fmt.Sprint(w.Pos.Line(), " ", w.Message))
	}
	got = sorted(got)
	for i, want := range []string{
		`2 the target has no instruction "LOAF"; did you mean "LOAD"?`, `3 the target has no register "X9"`, `5 the target has no class "Q*"`,
		"8 class Flags is left out", `8 the target has no class "Maskz"; did you mean`,
	} {
		if i >= len(got) || !strings.HasPrefix(got[i], want) {
			t.Fatalf("want %s in %q", want, got)
		}
	}
	if got := readToy(t, "", "optional = true\n"+entries).Warnings(); len(got) != 1 {
		t.Errorf("an optional mapping gave %v", got)
	}
}

func TestFaults(t *testing.T) {
	class := func(members string) string { return toy + "def C : Class<[i64], " + members + ">;" }
	op := func(rest string) string { return toy + "def I : Op<(outs Wide:$d), " + rest + ">;" }
	for _, c := range []struct{ text, mapping, want string }{
		{"", "", "there is no def of class Target"},
		{toy + "def Again : Target;", "", "test.td:3:5: Again is a second def of class Target"},
		{toy, `hardware_mode = "Lung"`, `mapping.toml:2:18: unknown hardware mode "Lung"; did you mean "Long"?`},
		{toy, `default_cpu = "big"`, `mapping.toml:2:16: unknown CPU "big"`},
		{toy, "[banks]\na = [\"Wide\"]\nb = [\"Wide\"]", "class Wide is already in bank a"},
		{toy, "[banks]\na = [\"Wide\", \"Masks\"]", "either all or none"},
		{toy, "[banks]\nwide = [\"Wide\"]", "is not that of a class"},
		{toy + "def T : ValueTypeByHwMode<[Long], []>;", "", "T has 1 hardware mode, but 0 objects"},
		{toy + "def T : ValueType<8, 2>;", "", "the vector type T needs an ElementType"},
		{toy + "def R : Reg<[low8], []>;", "", "R has 0 SubRegs, but 1 SubRegIndices"},
		{toy + "def R : Reg<[low8, low8], [B0, B1]>;", "", "R has two parts at low8"},
		{toy + "def R : Reg { let SubRegIndices = [low8]; let SubRegs = [R]; }", "", "R is a part of itself"},
		{toy + "def T : RegisterTuples<[even], [(add X0)]>;", "", "tuples need as many of each, and at least 2"},
		{toy + "def C : Class<[], (add X0)>;", "", "needs at least one type"},
		{class("?"), "", "test.td:3:5: the register class C needs a value for its field MemberList"},
		{class("(add 1)"), "", "C has 1 among its registers"},
		{class("(add i32)"), "", "C has i32 among its registers"},
		{class("(add C)"), "", "the registers of C depend on themselves"},
		{class("(ops X0)"), "", `unknown operator on sets of registers "ops"`},
		{class("(and Wide)"), "", "write (and set, set)"},
		{class("(shl Wide, X0)"), "", "write (shl set, count)"},
		{class("(decimate Wide, 0)"), "", "whose count is too small"},
		{class(`(sequence "X%s", 0, 1)`), "", "write (sequence"},
		{class(`(sequence "X%u", 0, 1, 0)`), "", "write (sequence"},
		{class(`(sequence "X%u", 0, 1000000000)`), "", "names X8, which is not defined"},
		{toy + "foreach n = 1...9000 in def T#n : RegisterTuples<[even, odd], [(add Vectors), (add Doubles)]>;", "", "over 100000 registers and tuples"},
		{op("?"), "", "the instruction I needs a value for its field InOperandList"},
		{op("(ins 3:$a)"), "", "has 3, which is no type of operand"},
		{op("(ins X0:$a)"), "", "I has an operand of X0"},
		{op(`(ins), "$d = $a"`), "", `names "$a", which is none of its operands`},
		{op(`(ins), "$d"`), "", "is neither"},
		{op(`(ins Wide:$a, Wide:$b), "$a = $b"`), "", "must tie a result to an operand"},
		{toy + `def I : Op<(outs), (ins)> { string isPreISelOpcode = "no"; }`, "", `the field isPreISelOpcode of I must be a bit, not "no"`},
		{toy, "[classes.Narrow]\nrequires = \"flaot\"", `did you mean "float"`},
		{toy + `def F : SubtargetFeature<"f", "", "", "", [?]>;`, "", "the field Implies of F has ?, which is no SubtargetFeature"},
	} {
		if _, err := read(t, c.text, c.mapping); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %s\ngave %v\nwant %s", c.text, c.mapping, err, c.want)
		}
	}
}
