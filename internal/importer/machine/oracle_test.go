package machine_test

import (
	"flag"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/internal/importer/machine"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/td"
	"github.com/tblgen/tblgen/td/tablegen"
)

var (
	llvmDir = flag.String("llvm", "", "LLVM's llvm `folder`, each of whose targets is then read")
	oracle  = flag.String("tblgen", "", "an llvm-tblgen `program` that can read those targets, to compare with")
)

func TestAgainstLLVM(t *testing.T) {
	const include = "/usr/include/llvm-22"
	llvmtest.Need(t, "llvm-tblgen-22")
	llvmtest.NeedFile(t, include+"/llvm/Target/Target.td")
	path, err := filepath.Abs("testdata/Toy.td")
	if err != nil {
		t.Fatal(err)
	}
	path = llvmtest.Write(t, "Whole.td", "include \"llvm/Target/Target.td\"\ninclude \""+path+"\"\ndefm : RemapAllTargetPseudoPointerOperands<Wide>;\n")
	compare(t, "llvm-tblgen-22", path, include)
}

func TestLLVMTargets(t *testing.T) {
	if *llvmDir == "" {
		t.Skip("this test needs -llvm DIR")
	}
	for _, target := range llvmtest.Targets(*llvmDir) {
		t.Run(target.Name, func(t *testing.T) { compare(t, *oracle, target.Path, target.Includes...) })
	}
}

// compare reads a target, checks its TOML, and compares it with what a program generates, if one is given.
func compare(t *testing.T, program, path string, includes ...string) {
	records, err := tablegen.Load(path, tablegen.Options{IncludeDirs: includes})
	if err != nil {
		t.Fatal(err)
	}
	target, err := machine.New(records, nil)
	if err != nil {
		t.Fatal(err)
	}
	loaded := check(t, target)
	reasons := map[string]int{}
	for _, o := range target.Omissions() {
		reasons[o.Kind]++
	}
	t.Logf("%d-bit, mode %q, CPU %q: %d registers, %d classes, %d banks, %d instructions; left out: %v", target.PointerBits, target.Mode.Name(),
		target.DefaultCPU, len(model.Of(loaded).Machine.Registers)-1, len(model.Of(loaded).Machine.Classes)-1, len(target.Banks), len(model.Of(loaded).Instrs), reasons)
	if program == "" {
		return
	}
	generate := func(flags ...string) (generated, printed string) {
		out := filepath.Join(t.TempDir(), "out.inc")
		for _, dir := range includes {
			flags = append(flags, "-I", dir)
		}
		printed = llvmtest.Run(t, program, append(flags, path, "-o", out)...)
		return llvmtest.Read(t, out), printed
	}
	_, dump := generate("-gen-register-info", "-register-info-debug")
	compareRegisters(t, target, dump)
	tables, _ := generate("-gen-instr-info")
	compareInstructions(t, target, tables)
	tables, _ = generate("-gen-subtarget")
	compareFeatures(t, loaded, tables)
}

func sorted(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

func names(registers []*machine.Register) (list []string) {
	for _, r := range registers {
		list = append(list, r.Name)
	}
	return sorted(list)
}

func compareRegisters(t *testing.T, target *machine.Target, dump string) {
	classes, subs := map[string][]string{}, map[string]bool{}
	var name string
	for line := range strings.Lines(strings.ToLower(dump)) {
		switch words := strings.Fields(line); {
		case len(words) == 2 && line[0] != '\t':
			name = strings.TrimSuffix(words[1], ":")
		case len(words) > 0 && words[0] == "regs:":
			classes[name] = sorted(words[1:])
		case len(words) == 4 && words[0] == "subreg":
			subs[name+"."+words[1]+"="+words[3]] = true
		}
	}
	for _, c := range target.Classes {
		if got := names(c.Members); !slices.Equal(got, classes[c.Name]) {
			t.Errorf("class %s has %v, but LLVM's has %v", c.Name, got, classes[c.Name])
		}
	}
	for _, r := range target.Registers {
		for _, s := range r.Subs {
			if fact := r.Name + "." + strings.ToLower(s.Index.Name) + "=" + s.Register.Name; !subs[fact] {
				t.Errorf("LLVM does not have %s", fact)
			}
		}
	}
}

var (
	tableRow   = regexp.MustCompile(`(?m)^    /\* (\d+) \*/ (.*)$`)
	operandRow = regexp.MustCompile(`\{ (?:\w+::(\w+)RegClassID|[^,]*), [^,]*, [^,]*, ([^}]*) \}`)
	// LLVM 19 has the offset of the implicit registers before that of the operands, and later versions after it.
	instrRow = regexp.MustCompile(`(?m)^    \{ \d+,\t(\d+),\t(\d+),\t\d+,\t\d+,\t(\d+),\t(\d+),\t(?:\w+ImpOpBase \+ (\d+),\t(\d+)|(?:\w+OpInfoBase \+ )?(\d+),\t(?:\w+ImpOpBase \+ )?(\d+)),\t(.*)// (?:Inst #\d+ = )?(\w+)$`)
)

func atoi(s string) int {
	n, _ := strconv.Atoi(s)
	return n
}

func compareInstructions(t *testing.T, target *machine.Target, tables string) {
	implicit, operands := map[int]string{}, map[int][]string{}
	for _, row := range tableRow.FindAllStringSubmatch(tables, -1) {
		for i, o := range operandRow.FindAllStringSubmatch(row[2], -1) {
			operands[atoi(row[1])+i] = o
		}
		for i, word := range strings.Fields(row[2]) {
			if _, name, ok := strings.Cut(strings.TrimSuffix(word, ","), "::"); ok && row[2][0] != '{' {
				implicit[atoi(row[1])+i] = strings.ToLower(name)
			}
		}
	}
	rows := map[string][]string{}
	for _, row := range instrRow.FindAllStringSubmatch(tables, -1) {
		rows[row[10]] = row
	}
	for _, in := range target.Instructions {
		row := rows[in.Name]
		if row == nil {
			t.Fatalf("LLVM has no %s", in.Name)
		}
		same := func(what string, got, want any) {
			if fmt.Sprint(got) != fmt.Sprint(want) && in.LeftOut == "" {
				t.Errorf("%s: its %s: %v, but LLVM has %v", in.Name, what, got, want)
			}
		}
		registers := func(from, n int) (list []string) {
			for i := range n {
				list = append(list, implicit[atoi(row[5]+row[8])+from+i])
			}
			return sorted(list)
		}
		same("uses", names(slices.Concat(in.Fixed, in.Uses)), registers(0, atoi(row[3])))
		same("defs", names(in.Defs), registers(atoi(row[3]), atoi(row[4])))
		var parts []machine.Part
		for _, o := range slices.Concat(in.Outs, in.Ins) {
			parts = append(parts, o.Parts...)
		}
		same("number of operands", len(parts), row[1])
		same("number of results", len(in.Outs), row[2])
		early, ties := false, 0
		for i, p := range parts[:min(len(parts), atoi(row[1]))] {
			o := operands[atoi(row[6]+row[7])+i]
			early = early || strings.Contains(o[2], "EARLY_CLOBBER")
			if _, to, ok := strings.Cut(o[2], "TIED_TO("); ok {
				ties++
				same("tie of "+p.Name, slices.Contains(in.Tied, machine.Tie{Out: parts[atoi(strings.TrimSuffix(to, ")"))].Name, In: p.Name}), true)
			}
			tied := slices.ContainsFunc(in.Tied, func(tie machine.Tie) bool { return tie.In == p.Name || tie.Out == p.Name })
			if c := target.Class(p.Record); o[1] != "" && (c == nil || c.LeftOut == "") && !tied {
				same("class of "+p.Name, p.Class != nil && p.Class.Name == strings.ToLower(o[1]), true)
			}
		}
		same("ties", len(in.Tied), ties)
		same("early clobber", in.EarlyClobber, early)
		for property, has := range map[string]bool{
			"MayLoad": in.Loads, "MayStore": in.Stores, "UnmodeledSideEffects": in.Effects, "Terminator": in.Terminator, "Return": in.Returns, "Call": in.Call,
		} {
			same(property, has, has || strings.Contains(row[9], "MCID::"+property+")"))
		}
	}
}

var featureRow = regexp.MustCompile(`(?m)^ +\{ "([^"]*)", (?:".*", (\w+)::(\w+), )?(\{ \{ \{ 0x.*)$`)

// compareFeatures compares what features and CPUs imply, in the loaded target.
func compareFeatures(t *testing.T, loaded *td.Target, tables string) {
	byBit := map[int]string{}
	rows, direct := featureRow.FindAllStringSubmatch(tables, -1), map[string][]string{}
	for _, row := range rows {
		if _, rest, ok := strings.Cut(tables, "\n  "+row[3]+" = "); ok && row[3] != "" {
			byBit[atoi(rest[:strings.IndexByte(rest, ',')])] = strings.ToLower(row[1])
		}
	}
	listed := func(row []string) (list []string) {
		for array := range strings.SplitSeq(row[4], "} } }") {
			for i, word := range regexp.MustCompile(`0x(\w+)ULL`).FindAllStringSubmatch(array, -1) {
				bits, _ := strconv.ParseUint(word[1], 16, 64)
				for bit := range 64 {
					if bits>>bit&1 != 0 && byBit[64*i+bit] != "" {
						list = append(list, byBit[64*i+bit])
					}
				}
			}
		}
		return list
	}
	want := map[string][]string{}
	for _, row := range rows {
		if row[3] != "" {
			direct[strings.ToLower(row[1])] = append(direct[strings.ToLower(row[1])], listed(row)...)
		} else {
			want["CPU "+row[1]] = listed(row)
		}
	}
	for name, list := range direct {
		want["feature "+name] = list
	}
	m := model.Of(loaded).Machine
	got := map[string][]uint16{}
	for _, f := range m.Features {
		got["feature "+f.Name] = f.Implies
	}
	for _, cpu := range m.CPUs {
		got["CPU "+cpu.Name] = cpu.Features
	}
	for name, list := range want {
		for i := 0; i < len(list); i++ {
			for _, f := range direct[list[i]] {
				if !slices.Contains(list, f) {
					list = append(list, f)
				}
			}
		}
		var ours []string
		for _, f := range got[name] {
			if _, named := direct[m.Features[f].Name]; named { // LLVM's table lacks a feature without a name
				ours = append(ours, m.Features[f].Name)
			}
		}
		if _, ok := got[name]; !ok && name != "CPU " || !slices.Equal(sorted(ours), sorted(list)) {
			t.Errorf("%s has %v, but LLVM's has %v", name, sorted(ours), sorted(list))
		}
	}
	if len(want) == 0 && len(m.CPUs) > 0 {
		t.Error("LLVM's tables could not be read")
	}
}
