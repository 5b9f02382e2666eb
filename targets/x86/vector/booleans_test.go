package vector_test

import (
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/compile"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/internal/testing/vectortest"
)

var allBooleans = flag.Bool("all-booleans", false, "try each use of booleans at each shape, and count its instructions")

// booleanUse is IR in which $V is a vector of $n lanes, $W has other lanes and $B is their booleans. Its inputs
// are two of $V and two of $W. %m says which lanes of %a are less than those of %b, and %k does for %c and %d.
type booleanUse struct{ name, result, body string }

var booleanUses = []booleanUse{
	{"select", "$W", "%r = select $B %m, $W %c, $W %d"},
	{"and", "$V", "%x = and $B %m, %k\n%r = select $B %x, $V %a, $V %b"},
	{"or-else", "$W", "%x = select $B %m, $B splat (i1 true), $B %k\n%r = sext $B %x to $W"},
	{"xnor", "$V", "%x = icmp eq $B %m, %k\n%r = zext $B %x to $V"},
	{"bits", "i64", "%x = bitcast $B %m to i$n\n%y = zext i$n %x to i128\n%r = trunc i128 %y to i64"},
	{"count", "i32", "%x = bitcast $B %m to i$n\n%y = call i$n @llvm.ctpop.i$n(i$n %x)\n%z = zext i$n %y to i128\n%r = trunc i128 %z to i32"},
	{"any", "i8", "%x = and $B %m, %k\n%f = freeze $B %x\n%y = bitcast $B %f to i$n\n%z = icmp ne i$n %y, 0\n%r = zext i1 %z to i8"},
	{"all", "i8", "%x = icmp uge $V %a, %b\n%y = or $B %x, %k\n%z = call i1 @llvm.vector.reduce.and.v$ni1($B %y)\n%r = zext i1 %z to i8"},
	{"parity", "i8", "%x = call i1 @llvm.vector.reduce.xor.v$ni1($B %m)\n%r = zext i1 %x to i8"},
	{"from-bits", "$V", "%w = bitcast $W %c to i$w\n%x = trunc i$w %w to i$n\n%y = bitcast i$n %x to $B\n%r = select $B %y, $V %a, $V %b"},
	{"memory", "$V", "%p = alloca $B\nstore volatile $B %m, ptr %p\n%y = load volatile $B, ptr %p\n%z = xor $B %y, %k\n%r = sext $B %z to $V"},
	{"trunc", "$V", "%x = trunc $W %c to $B\n%r = select $B %x, $V %a, $V %b"},
	{"float", "<$n x float>", "%x = uitofp $B %m to <$n x float>\n%y = sitofp $B %k to <$n x float>\n%r = fsub <$n x float> %x, %y"},
	{"lanes", "$V", "%x = extractelement $B %m, i32 1\n%y = insertelement $B %k, i1 %x, i32 0\n%r = sext $B %y to $V"},
	{"splat", "$V", "%x = extractelement $B %k, i32 1\n%y = insertelement $B poison, i1 %x, i32 0\n" +
		"%z = shufflevector $B %y, $B poison, <$n x i32> zeroinitializer\n%o = xor $B %z, %m\n%r = zext $B %o to $V"},
	{"shuffle", "$V", "%x = shufflevector $B %m, $B %k, <$n x i32> <$mixed>\n%r = sext $B %x to $V"},
	{"constant", "$V", "%x = xor $B %m, <$some>\n%r = select $B %x, $V %a, $V %b"},
	{"phi", "$V", "%x = extractelement $B %m, i32 0\nbr i1 %x, label %one, label %two\none:\n%y = or $B %m, %k\nbr label %join\ntwo:\nbr label %join\n" +
		"join:\n%z = phi $B [%y, %one], [zeroinitializer, %two]\n%r = select $B %z, $V %a, $V %b"},
	{"load", "$V", "%r = call $V @llvm.masked.load.$v.p0(ptr align 1 %pa, $B %k, $V %b)"},
	{"load-zeros", "$V", "%r = call $V @llvm.masked.load.$v.p0(ptr align 1 %pa, $B %k, $V zeroinitializer)"},
	{"load-any", "$V", "%x = call $V @llvm.masked.load.$v.p0(ptr align 1 %pa, $B %k, $V poison)\n%r = select $B %k, $V %x, $V %b"},
	{"order", "$V", "%p = alloca $V\nstore $V %a, ptr %p\n%x = call $V @llvm.masked.load.$v.p0(ptr align 1 %p, $B %k, $V zeroinitializer)\n" +
		"%y = load $V, ptr %p\ncall void @llvm.masked.store.$v.p0($V %b, ptr align 1 %p, $B %m)\n%z = load $V, ptr %p\n%s = add $V %x, %y\n%r = add $V %s, %z"},
	{"store", "$V", "%p = alloca $V\nstore volatile $V %a, ptr %p\ncall void @llvm.masked.store.$v.p0($V %b, ptr align 1 %p, $B %k)\n%r = load volatile $V, ptr %p"},
}

type booleanShape struct{ lanes, width, other int }

var booleanShapes = []booleanShape{
	{4, 32, 32}, {2, 64, 32}, {8, 16, 32}, {16, 8, 8}, {8, 32, 8}, {4, 64, 32}, {16, 32, 16}, {32, 8, 16}, {64, 8, 8}, {3, 32, 16}, {2, 8, 64}, {12, 16, 8},
}

func joinedLanes(n int, lane func(i int) string) string {
	var list []string
	for i := range n {
		list = append(list, lane(i))
	}
	return strings.Join(list, ", ")
}

func (u booleanUse) at(s booleanShape) vectortest.Case {
	v, w := fmt.Sprintf("<%d x i%d>", s.lanes, s.width), fmt.Sprintf("<%d x i%d>", s.lanes, s.other)
	fill := strings.NewReplacer("$V", v, "$W", w, "$B", fmt.Sprintf("<%d x i1>", s.lanes), "$n", fmt.Sprint(s.lanes),
		"$v", fmt.Sprintf("v%di%d", s.lanes, s.width), "$w", fmt.Sprint(s.lanes*s.other),
		"$mixed", joinedLanes(s.lanes, func(i int) string { return fmt.Sprint("i32 ", i/2+i%2*s.lanes) }),
		"$some", joinedLanes(s.lanes, func(i int) string { return fmt.Sprint("i1 ", i%3 == 0) })).Replace
	body := fill("%m = icmp slt $V %a, %b\n%k = icmp slt $W %c, %d\n" + u.body)
	return vectortest.Case{Inputs: []string{v, v, w, w}, Body: body, Result: fill(u.result), Declares: declareCalls(body)}
}

var (
	callInBody = regexp.MustCompile(`call (.*\))`)
	argument   = regexp.MustCompile(`( align 1)? (%\w+|zeroinitializer|poison)([,)])`)
)

func declareCalls(body string) (lines string) {
	for _, call := range callInBody.FindAllStringSubmatch(body, -1) {
		lines += "declare " + argument.ReplaceAllString(call[1], "$3") + "\n"
	}
	return lines
}

// maskedIntrinsics returns a load and a store for each of <immintrin.h>'s that a level has.
func maskedIntrinsics(l vectortest.Level) (cases []vectortest.Case) {
	for _, k := range []struct {
		since, kind, lane string
		width             int
	}{{"avx", "ps", "float", 32}, {"avx", "pd", "double", 64}, {"avx2", "d", "i32", 32}, {"avx2", "q", "i64", 64}} {
		for i, suffix := range []string{"", ".256"} {
			v, mask := fmt.Sprintf("<%d x %s>", 128<<i/k.width, k.lane), fmt.Sprintf("<%d x i%d>", 128<<i/k.width, k.width)
			fill := strings.NewReplacer("$V", v, "$M", mask, "$f", "llvm.x86."+k.since, "$k", k.kind+suffix).Replace
			body := fill("%p = alloca $V\nstore volatile $V %a, ptr %p\n%x = call $V @$f.maskload.$k(ptr %pb, $M %c)\n" +
				"call void @$f.maskstore.$k(ptr %p, $M %d, $V %x)\n%r = load volatile $V, ptr %p")
			if l.Has(k.since) {
				cases = append(cases, vectortest.Case{Inputs: []string{v, v, mask, mask}, Body: body, Result: v, Declares: declareCalls(body)})
			}
		}
	}
	return cases
}

func TestBooleans(t *testing.T) {
	vectortest.Suite{Files: []string{"vector/masked-moves.toml"}, Cases: func(l vectortest.Level) []vectortest.Case {
		cases, turn := maskedIntrinsics(l), slices.Index(vectortest.Levels, l)
		for i, u := range booleanUses {
			for j, s := range booleanShapes {
				hasRule := strings.Contains(u.body, "masked") && s.width >= 32 && j < 6 && (l.Name == "sandybridge" || l.Name == "x86-64-v3")
				if *allBooleans || hasRule || (i+turn)%len(booleanShapes) == j {
					cases = append(cases, u.at(s))
				}
			}
		}
		return cases
	}}.Run(t)
}

// Our functions and llc's call one another with booleans.
func TestBooleansInCalls(t *testing.T) {
	for name, want := range map[string]string{"x86-64": "2 e 8e a98e ", "x86-64-v3": "2 e 8e a98e edcba98e "} {
		l := vectortest.Named(name)
		var ours, theirs, calls strings.Builder
		for _, n := range []int{2, 4, 8, 16, 32}[:len(strings.Fields(want))] {
			fill := strings.NewReplacer("$B", fmt.Sprintf("<%d x i1>", n), "$n", fmt.Sprint(n)).Replace
			ours.WriteString(fill("declare $B @not$n($B)\ndefine $B @nand$n($B %a, $B %b) #0 {\n%x = and $B %a, %b\n%r = tail call $B @not$n($B %x)\nret $B %r\n}\n"))
			theirs.WriteString(fill("declare $B @nand$n($B, $B)\ndefine $B @not$n($B %a) #0 {\n%r = xor $B %a, splat (i1 true)\nret $B %r\n}\n" +
				"define i64 @run$n(i64 %x, i64 %y) #0 {\n%s = trunc i64 %x to i$n\n%t = trunc i64 %y to i$n\n%a = bitcast i$n %s to $B\n%b = bitcast i$n %t to $B\n" +
				"%c = call $B @nand$n($B %a, $B %b)\n%d = bitcast $B %c to i$n\n%r = zext i$n %d to i64\nret i64 %r\n}\n"))
			calls.WriteString(fill(`long run$n(long, long); printf("%lx ", run$n(0x9abcdef5, 0x1234567b));`))
		}
		x, attributes := vectortest.Target(t), "attributes #0 = { "+l.Attributes()+" }\n"
		object, err := x.Text(ours.String()+attributes, compile.Options{})
		if err != nil {
			t.Fatal(err)
		}
		path := llvmtest.Write(t, "theirs.ll", theirs.String()+attributes)
		x.PlainLlc(t, "-filetype=obj", path, "-o", path+".o")
		driver := llvmtest.Write(t, "calls.c", "#include <stdio.h>\nint main(void) { "+calls.String()+" }\n")
		if got := l.Output(t, driver, path+".o", llvmtest.Write(t, "ours.o", object)); got != want {
			t.Errorf("%s prints %q, not %q", name, got, want)
		}
	}
}

func TestBooleansAgainstLlc(t *testing.T) {
	for _, name := range []string{"x86-64", "x86-64-v3", "x86-64-v4"} {
		t.Run(name, func(t *testing.T) {
			var cases []vectortest.Case
			var names []string
			for _, u := range booleanUses {
				for _, s := range booleanShapes[:9] {
					if (*allBooleans || s == booleanShapes[0]) && !strings.Contains(u.body, "%p") {
						cases, names = append(cases, u.at(s)), append(names, fmt.Sprint(u.name, s))
					}
				}
			}
			ours, theirs := vectortest.Count(t, vectortest.Named(name), cases)
			var sum, limit int
			for i := range cases {
				t.Logf("%s: %d for %d", names[i], ours[i], theirs[i])
				sum, limit = sum+ours[i], limit+theirs[i]
			}
			if t.Logf("in all, %d for %d", sum, limit); sum > limit*3/2 {
				t.Errorf("%d instructions, where llc has %d", sum, limit)
			}
		})
	}
}

// edgeDriver has each function of copies move the first lanes of a vector that runs into an unmapped page, both ways.
const edgeDriver = `#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
typedef void copy(char *to, char *from, unsigned lanes);
%s
static const struct { copy *run; int lanes, size; } copies[] = {%s};
int main(void) {
  char *pages = mmap(0, 4 * 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  char *from = pages + 4096, *to = pages + 3 * 4096;
  if (pages == MAP_FAILED || munmap(from, 4096) || munmap(to, 4096)) return 1;
  for (int i = 1; i <= 256; i++) from[-i] = i %% 255 + 1;
  for (unsigned c = 0; c < sizeof copies / sizeof *copies; c++)
    for (int n = 0; n <= copies[c].lanes; n++) {
      int bytes = n * copies[c].size;
      memset(to - 512, 0, 512);
      copies[c].run(to - bytes, from - bytes, n);
      if (memcmp(to - bytes, from - bytes, bytes) || to[-bytes - 1]) printf("copy %%d of %%d lanes is wrong\n", c, n);
    }
  puts("done");
}
`

func TestMaskedAccessesBesideAnUnmappedPage(t *testing.T) {
	for _, name := range []string{"x86-64", "sandybridge", "x86-64-v3", "avx512f", "x86-64-v4"} {
		t.Run(name, func(t *testing.T) {
			l := vectortest.Named(name)
			var ir, names, rows strings.Builder
			for i, s := range booleanShapes {
				steps := joinedLanes(s.lanes, func(i int) string { return fmt.Sprint("i32 ", i) })
				c := booleanUse{body: "%x = insertelement <$n x i32> poison, i32 %lanes, i32 0\n" +
					"%y = shufflevector <$n x i32> %x, <$n x i32> poison, <$n x i32> zeroinitializer\n%on = icmp ugt <$n x i32> %y, <" + steps + ">\n" +
					"%v = call $V @llvm.masked.load.$v.p0(ptr align 1 %from, $B %on, $V poison)\n" +
					"call void @llvm.masked.store.$v.p0($V %v, ptr align 1 %to, $B %on)"}.at(s)
				body := c.Body[strings.Index(c.Body, "%x ="):]
				fmt.Fprintf(&ir, "define void @copy%d(ptr %%to, ptr %%from, i32 %%lanes) #0 {\n%s\nret void\n}\n%s", i, body, c.Declares)
				fmt.Fprintf(&names, "copy copy%d;\n", i)
				fmt.Fprintf(&rows, "{copy%d, %d, %d}, ", i, s.lanes, s.width/8)
			}
			text, err := vectortest.Target(t).Text(ir.String()+"attributes #0 = { "+l.Attributes()+" }\n", compile.Options{Form: compile.Assembly})
			if err != nil {
				t.Fatal(err)
			}
			object := l.Assemble(t, text)
			if l.Emulated() {
				t.Logf("this CPU lacks %s and Bochs maps every page, so the run was left out", name)
				return
			}
			driver := llvmtest.Write(t, "edge.c", fmt.Sprintf(edgeDriver, &names, &rows))
			if out := l.Output(t, driver, object); out != "done\n" {
				t.Error(out)
			}
		})
	}
}
