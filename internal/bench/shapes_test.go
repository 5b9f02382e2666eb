//go:build linux

package bench

import (
	"fmt"
	"strings"
)

// shapes are the ways in which one kind of input can be large. In what they give, ~ stands for n.
type shapes map[string]func(n int) string

// repeat writes a piece n times, with # for its number, #+ for the next and #/ for half of it.
func repeat(n int, piece string) string {
	format := strings.NewReplacer("%", "%%", "#+", "%[2]d", "#/", "%[3]d", "#", "%[1]d").Replace(piece)
	var s strings.Builder
	for i := range n {
		fmt.Fprintf(&s, format, i, i+1, i/2)
	}
	return s.String()
}

var irShapes = shapes{
	"functions": func(n int) string {
		return repeat(n, "@g# = global i32 #\ndefine i32 @f#(i32 %x) {\n%y = load i32, ptr @g#\n%z = call i32 @f#/(i32 %y)\n%r = add i32 %z, %x\nret i32 %r\n}\n")
	},
	"one-block": func(n int) string {
		return irFunction(repeat(n, "%p# = getelementptr i32, ptr %p, i64 #\n%v# = load i32, ptr %p#\n%x#+ = add i32 %x#, %v#\nstore i32 %x#+, ptr %p\n") + "ret i32 %x~")
	},
	"all-live": func(n int) string {
		return irFunction(repeat(n, "%v# = load volatile i32, ptr %p\n") + repeat(n, "%x#+ = xor i32 %x#, %v#\n") + "ret i32 %x~")
	},
	"calls": func(n int) string {
		return irFunction(repeat(n, "%x#+ = call i32 @g(i32 %x#, i32 %x#/, i32 0)\n") + "ret i32 %x~")
	},
	"diamonds": func(n int) string {
		return irFunction("br label %a0\n" + repeat(n, "a#:\n%c# = icmp slt i32 %x#, #\nbr i1 %c#, label %b#, label %j#\nb#:\n%y# = call i32 @g(i32 %x#, i32 %x0, i32 0)\nbr label %j#\n"+
			"j#:\n%x#+ = phi i32 [%x#, %a#], [%y#, %b#]\nbr label %a#+\n") + "a~:\nret i32 %x~")
	},
	"loops": func(n int) string {
		return irFunction("br label %a0\n" + repeat(n, "a#:\nbr label %b#\nb#:\n%y# = phi i32 [%x#, %a#], [%x#+, %b#]\n%x#+ = mul i32 %y#, %x0\n%c# = icmp ult i32 %x#+, #+\nbr i1 %c#, label %b#, label %a#+\n") + "a~:\nret i32 %x~")
	},
	"nest": func(n int) string {
		return irFunction("br label %a0\n" + repeat(n, "a#:\nstore volatile i32 #, ptr %p\nbr label %a#+\n") + "a~:\nbr label %b" + fmt.Sprint(n-1) + "\nout:\nret i32 %x0\n" +
			"b0:\nbr label %out\n" + repeat(n-1, "b#+:\n%c# = load volatile i1, ptr %p\nbr i1 %c#, label %a#+, label %b#\n"))
	},
	"switch": func(n int) string {
		return irFunction("switch i32 %x0, label %a0 [\n" + repeat(n, "i32 #+, label %a#\n") + "]\n" + repeat(n, "a#:\nstore i32 #, ptr %p\nbr label %end\n") +
			"end:\n%r = phi i32 " + strings.TrimSuffix(repeat(n, "[#, %a#], "), ", ") + "\nret i32 %r")
	},
	"exits": func(n int) string {
		return irFunction("br label %a0\n" + repeat(n, "a#:\n%v# = load volatile i32, ptr %p\n%c# = icmp eq i32 %v#, %x0\nbr i1 %c#, label %end, label %a#+\n") + "a~:\nbr label %end\n" +
			"end:\n%r = phi i32 " + repeat(n, "[#, %a#], ") + "[%x0, %a~]\nstore i32 %r, ptr %p\nret i32 %r")
	},
	"far-live": func(n int) string {
		return irFunction(repeat(n, "%v# = load volatile i32, ptr %p\n") + "br label %a0\n" +
			repeat(n, "a#:\n%x#+ = xor i32 %x#, %v#\n%c# = icmp eq i32 %x#+, 0\nbr i1 %c#, label %end, label %a#+\n") + "a~:\nret i32 %x~\nend:\nret i32 0")
	},
	"atomics": func(n int) string {
		return irFunction(repeat(n, "%x#+ = atomicrmw uinc_wrap ptr %p, i32 %x# seq_cst\n") + "ret i32 %x~")
	},
	"allocas": func(n int) string {
		return irFunction(repeat(n, "%s# = alloca i32\n") + repeat(n, "store i32 0, ptr %s#\n%v# = load i32, ptr %s#/\nstore i32 %v#, ptr %p\n") + "ret i32 0")
	},
}

func irFunction(text string) string {
	return "declare i32 @g(i32, i32, i32)\ndefine i32 @f(ptr %p, i32 %x0) {\n" + text + "\n}\n"
}

// mirShapes are legal for x86, and give the combines something to rewrite.
var mirShapes = shapes{
	"functions": func(n int) string {
		return repeat(n, mirFunction("f#", "%v:_(s32) = G_LOAD %p :: (load (s32))\n%c:_(s32) = G_CONSTANT i32 8\n%r:_(s32) = G_MUL %v, %c\n$eax = COPY %r"))
	},
	"one-block": func(n int) string {
		return mirFunction("f", repeat(n, "%c#:_(s64) = G_CONSTANT i64 #\n%p#:_(p0) = G_PTR_ADD %p, %c#\n%v#:_(s32) = G_LOAD %p# :: (load (s32))\n"+
			"%x#+:_(s32) = G_ADD %x#, %v#\nG_STORE %x#+, %p :: (store (s32))\n"))
	},
	"one-chain": func(n int) string {
		return mirFunction("f", repeat(n, "%c#:_(s32) = G_CONSTANT i32 #+\n%y#:_(s32) = G_ADD %x#, %c#\n%x#+:_(s32) = COPY %y#\n")+"$eax = COPY %x~")
	},
	"diamonds": func(n int) string {
		return mirFunction("f", repeat(n, "G_BR %bb.#+0\nbb.#+0:\n%c#:_(s1) = G_ICMP intpred(slt), %x#, %x0\nG_BRCOND %c#, %bb.#+2\n"+
			"bb.#+1:\n%y#:_(s32) = G_ADD %x#, %x0\nbb.#+2:\n%x#+:_(s32) = G_PHI %x#, %bb.#+0, %y#, %bb.#+1\n")+"$eax = COPY %x~")
	},
	"exits": func(n int) string {
		return mirFunction("f", repeat(n, "%v#:_(s32) = G_LOAD %p :: (volatile load (s32))\n%c#:_(s1) = G_ICMP intpred(eq), %v#, %x0\nG_BRCOND %c#, %bb.~0\nbb.#+:\n")+
			"bb.~0:\n%r:_(s32) = G_PHI "+repeat(n, "%v#, %bb.#, ")+"%x0, %bb.~\n$eax = COPY %r")
	},
}

func mirFunction(name, body string) string {
	text := strings.ReplaceAll("\nbb.0:\n%p:_(p0) = COPY $rdi\n%x0:_(s32) = COPY $esi\n"+body+"\nRET 0", "\n", "\n    ")
	return "---\nname: " + name + "\nbody: |" + strings.ReplaceAll(text, "    bb.", "  bb.") + "\n...\n"
}

// ruleShapes extend the example target, whose path stands for TOY.
var ruleShapes = shapes{
	"instructions": func(n int) string {
		return "extends = 'TOY'\n" + repeat(n, "[[instruction]]\nname = 'I#'\nouts = 'int:$d'\nins = 'int:$a, addr:$p'\ndoes = '(sub (xor $a, #+), (load $p))'\n")
	},
	"constants": func(n int) string { return rules(n, "c == #") },
	"ranges":    func(n int) string { return rules(n, "c in #+0..#+9") },
	"nested":    func(n int) string { return rules(n, "c in 0..#") },
	"opaque":    func(n int) string { return rules(n, "c % ~ == #") },
	"ties":      func(n int) string { return rules(n, "true") },
	"combines": func(n int) string {
		return repeat(n, "[[combine]]\nname = 'c#'\nmatch = '(sub:s32 (xor $x, #+), $y)'\nemit = '(sub $x, $y)'\n")
	},
}

// rules returns rules for one opcode, which differ only in their conditions.
func rules(n int, where string) string {
	return "extends = 'TOY'\n" + repeat(n, "[[rule]]\nname = 'r#'\nmatch = '(add $x, imm:$c)'\nwhere = '"+where+"'\nemit = '(LI $c)'\n")
}
