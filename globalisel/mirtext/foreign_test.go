package mirtext_test

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

var noTarget = &mir.Machine{PointerBits: 64}

// edit reads each function without a target, changes it, and writes it back.
func edit(text string, change func(*mir.Function)) (string, error) {
	file, err := mirtext.Parse("in.mir", text)
	if err != nil {
		return "", err
	}
	var e mirtext.Editor
	var f mir.Function
	out := []byte(file.Head())
	for i := range file.Len() {
		if _, err := e.Open(file, i); err != nil {
			return "", err
		}
		if err := e.Read(noTarget, &f); err != nil {
			return "", err
		}
		change(&f)
		out = e.Append(out, &f)
	}
	return string(out), nil
}

func TestLLVMReadsTheSameAfterARoundTrip(t *testing.T) {
	llvmtest.Need(t, "llc-22")
	source, _ := filepath.Abs("testdata/foreign.ll")
	for _, triple := range []string{"x86_64-linux-gnu", "aarch64-linux-gnu"} {
		tools := llvmtest.Toolchain{Triple: triple}
		path := filepath.Join(t.TempDir(), "in.mir")
		tools.Llc(t, "-stop-after=irtranslator", source, "-o", path)
		reprint := func(text string) string {
			text = tools.Llc(t, "-run-pass=none", "-verify-machineinstrs", llvmtest.Write(t, "in.mir", text), "-o", "-")
			// Registers that nothing names are not written back, so LLVM numbers the others anew.
			text = regexp.MustCompile(`(?m)^(registers:|.*preferred-register).*\n`).ReplaceAllString(text[strings.Index(text, "\nname:"):], "")
			functions := strings.Split(text, "\n---")
			for i := range functions {
				numbers := map[string]string{}
				functions[i] = regexp.MustCompile(`%\d+`).ReplaceAllStringFunc(functions[i], func(r string) string {
					if numbers[r] == "" {
						numbers[r] = "%" + strconv.Itoa(len(numbers))
					}
					return numbers[r]
				})
			}
			return strings.Join(functions, "\n---")
		}
		tables := 0
		before := llvmtest.Read(t, path)
		after, err := edit(before, func(f *mir.Function) { tables += len(f.JumpTables) })
		if err != nil {
			t.Fatal(err)
		}
		if want, got := reprint(before), reprint(after); got != want || tables != 1 {
			t.Errorf("%s: with %d jump tables, got\n%s\nwant\n%s", triple, tables, got, want)
		}
	}
}

const foreign = `---
name: f
jumpTable:
  kind: label-difference32
  entries:
    - { blocks: [ '%bb.1', '%bb.2',
                  '%bb.3' ], id: 4 }
body: |
  bb.0:
    successors: %bb.1(0x10000000), %bb.2(0x30000000), %bb.3(0x40000000)
    liveins: $rdi
    %0:gr64(s64) = COPY $rdi
    %1:gr32 = COPY %0.sub_32bit(s64)
    %2:_(p0) = G_JUMP_TABLE %jump-table.4
    %3:_(s64) = G_CONSTANT i64 1
    DBG_VALUE %3(s64), $noreg
    $eax = ODD killed $eax(tied-def 0), %1, implicit-def dead $eflags
    G_BRJT %2(p0), %jump-table.4, %0(s64)

  bb.1:
    RET 0

  bb.2:
    CALL

  bb.3:
    RET 0
...
`

func TestEditingWithoutATarget(t *testing.T) {
	got, err := edit(foreign, func(f *mir.Function) {
		table := f.JumpTables[0].Blocks
		if len(f.Successors(table[0])) != 0 || !slices.Equal(f.Successors(table[1]), table[2:]) {
			t.Error("a return falls through, or a call does not")
		}
		if !f.Pinned(1) || !f.Pinned(2) || f.Pinned(3) {
			t.Error("only %0 and %1 are pinned")
		}
		f.RemoveSuccessors(f.Entry, func(b mir.BlockID) bool { return b == table[1] })
		table[1] = table[0]
		f.Remove(f.Regs[4].Def, nil)
		f.DropDebugUses()
		f.Regs[4].Def = 1 // the writer would hide a register without one
	})
	if err != nil {
		t.Fatal(err)
	}
	want := strings.NewReplacer(" %bb.2(0x30000000),", "", "    %3:_(s64) = G_CONSTANT i64 1\n", "", "%3(s64)", "$noreg").Replace(foreign[strings.Index(foreign, "  bb.0"):])
	if !strings.HasSuffix(got, want) || !strings.Contains(got, "label-difference32\n  entries:\n    - id:              4\n      blocks:          [ '%bb.1', '%bb.1', '%bb.3' ]") {
		t.Errorf("got\n%s", got)
	}
}

func TestBadJumpTables(t *testing.T) {
	for replacement, want := range map[string]string{
		"'%bb.9' ], id: 4": "bb.9 is never defined", "]": `needs an "id:"`, "], id: 4 }\n    - { id: 4, blocks: []": "defined twice",
	} {
		if _, err := edit(strings.Replace(foreign, "'%bb.3' ], id: 4", replacement, 1), func(*mir.Function) {}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
