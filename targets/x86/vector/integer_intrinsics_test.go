package vector_test

import (
	"fmt"
	"strings"

	"github.com/tblgen/tblgen/internal/testing/vectortest"
)

// binaryIntrinsics has the lanes of the result and of the operands, the feature that 128 bits need, and the name at each width.
const binaryIntrinsics = `32 16 sse2 sse2.pmadd.wd avx2.pmadd.wd avx512.pmaddw.d.512
16 8 ssse3 ssse3.pmadd.ub.sw.128 avx2.pmadd.ub.sw avx512.pmaddubs.w.512
16 16 ssse3 ssse3.pmul.hr.sw.128 avx2.pmul.hr.sw avx512.pmul.hr.sw.512
64 8 sse2 sse2.psad.bw avx2.psad.bw avx512.psad.bw.512
8 8 sse2 sse2.pavg.b avx2.pavg.b avx512.pavg.b.512
16 16 sse2 sse2.pavg.w avx2.pavg.w avx512.pavg.w.512
16 16 sse2 sse2.pmulh.w avx2.pmulh.w avx512.pmulh.w.512
16 16 sse2 sse2.pmulhu.w avx2.pmulhu.w avx512.pmulhu.w.512
16 16 ssse3 ssse3.phadd.w.128 avx2.phadd.w
32 32 ssse3 ssse3.phadd.d.128 avx2.phadd.d
16 16 ssse3 ssse3.phadd.sw.128 avx2.phadd.sw
16 16 ssse3 ssse3.phsub.w.128 avx2.phsub.w
32 32 ssse3 ssse3.phsub.d.128 avx2.phsub.d
16 16 ssse3 ssse3.phsub.sw.128 avx2.phsub.sw
8 8 ssse3 ssse3.psign.b.128 avx2.psign.b
16 16 ssse3 ssse3.psign.w.128 avx2.psign.w
32 32 ssse3 ssse3.psign.d.128 avx2.psign.d`

// intrinsicCases gathers the calls at one width that a level has.
type intrinsicCases struct {
	level vectortest.Level
	bits  int
	cases []vectortest.Case
}

func (s *intrinsicCases) of(lane int) string { return intVector{s.bits, lane}.String() }

// pick returns what stands for this width, of words for 128, 256 and 512 bits; "-" or no word gives "".
func (s *intrinsicCases) pick(words string) string {
	return strings.Trim(append(strings.Fields(words), "", "")[s.bits/256], "-")
}

// evex returns the features of an instruction that only AVX-512 has.
func (s *intrinsicCases) evex(feature string) string {
	return feature + "+" + s.pick("avx512vl avx512vl avx512f")
}

// call adds a call, where an operand is a type for an input or else a constant, and then some lines that make %r of %x.
func (s *intrinsicCases) call(needs, result, name string, operands []string, then ...string) {
	if name == "" || needs == "" || !s.level.Has(strings.Split(needs, "+")...) {
		return
	}
	c, to := vectortest.Case{Result: result}, "%r"
	var written []string
	for _, o := range operands {
		if strings.HasSuffix(o, ">") && strings.Count(o, "<") == 1 || o == "i32" {
			c.Inputs = append(c.Inputs, o)
			o += fmt.Sprintf(" %%%c", 'a'+len(c.Inputs)-1)
		}
		written = append(written, o)
	}
	if len(then) > 0 {
		to = "%x"
	}
	c.Body = strings.Join(append([]string{fmt.Sprintf("%s = call %s @llvm.x86.%s(%s)", to, result, name, strings.Join(written, ", "))}, then...), "\n  ")
	c.Declares = integerDeclarations(c.Body)
	s.cases = append(s.cases, c)
}

func integerIntrinsics(l vectortest.Level, bits int) []vectortest.Case {
	s := &intrinsicCases{level: l, bits: bits}
	for line := range strings.Lines(binaryIntrinsics) {
		var to, from int
		words := strings.SplitN(line, " ", 4)
		if _, err := fmt.Sscan(line, &to, &from); err != nil {
			panic(err)
		}
		s.call(s.pick(words[2]+" avx2 avx512bw"), s.of(to), s.pick(words[3]), []string{s.of(from), s.of(from)})
	}
	s.shifts()
	s.signs()
	for i, letter := range []string{"d", "q"} {
		t := s.of(32 << i)
		s.call(s.evex("avx512f"), t, fmt.Sprintf("avx512.pternlog.%s.%d", letter, bits), []string{t, t, t, "i32 210"})
		s.call(s.evex("avx512cd"), t, fmt.Sprintf("avx512.conflict.%s.%d", letter, bits), []string{t})
	}
	s.call("sse4.1", s.of(16), s.pick("sse41.phminposuw"), []string{s.of(16)})
	s.call(s.pick("sse4.1 avx2"), s.of(16), s.pick("sse41.mpsadbw avx2.mpsadbw"), []string{s.of(8), s.of(8), "i8 29"})
	s.call(s.evex("avx512bw"), s.of(16), fmt.Sprint("avx512.dbpsadbw.", bits), []string{s.of(8), s.of(8), "i32 156"})
	return s.cases
}

func (s *intrinsicCases) shifts() {
	for _, op := range []string{"psll", "psrl", "psra"} {
		for i, letter := range []string{"w", "d", "q"} {
			t, zmm := s.of(16<<i), []string{"avx512bw", "avx512f", "avx512f"}[i]
			needs, family, tail := s.pick("sse2 avx2 "+zmm), s.pick("sse2. avx2. avx512."), letter+s.pick("- - .512")
			laneNeeds, laneName := s.pick("avx2 avx2 "+zmm), s.pick("avx2. avx2. avx512.")+op+"v."+letter+s.pick("- .256 .512")
			if op+letter == "psraq" {
				needs, family, tail = s.evex(zmm), "avx512.", fmt.Sprint("q.", s.bits)
			}
			if op+letter == "psraq" || letter == "w" {
				laneNeeds, laneName = s.evex(zmm), fmt.Sprintf("avx512.%sv.%s.%d", op, letter, s.bits)
			}
			s.call(needs, t, family+op+"."+tail, []string{t, intVector{128, 16 << i}.String()})
			for _, count := range []string{"i32", "i32 3", "i32 259"} {
				s.call(needs, t, family+op+"i."+tail, []string{t, count})
			}
			s.call(laneNeeds, t, laneName, []string{t, t})
		}
	}
}

func (s *intrinsicCases) signs() {
	floats, doubles := fmt.Sprintf("<%d x float>", s.bits/32), fmt.Sprintf("<%d x double>", s.bits/64)
	for _, k := range []struct{ t, needs, gather, blend string }{
		{s.of(8), "avx2", "sse2.pmovmskb.128 avx2.pmovmskb", "sse41.pblendvb avx2.pblendvb"},
		{floats, "avx", "sse.movmsk.ps avx.movmsk.ps.256", "sse41.blendvps avx.blendv.ps.256"},
		{doubles, "avx", "sse2.movmsk.pd avx.movmsk.pd.256", "sse41.blendvpd avx.blendv.pd.256"},
	} {
		s.call(s.pick("sse2 "+k.needs), "i32", s.pick(k.gather), []string{k.t})
		s.call(s.pick("sse4.1 "+k.needs), k.t, s.pick(k.blend), []string{k.t, k.t, k.t})
	}
	for _, k := range []struct{ t, needs, names string }{
		{s.of(64), "sse4.1 avx", "sse41.ptest# avx.ptest#.256"},
		{floats, "avx avx", "avx.vtest#.ps avx.vtest#.ps.256"},
		{doubles, "avx avx", "avx.vtest#.pd avx.vtest#.pd.256"},
	} {
		for _, flag := range []string{"z", "c", "nzc"} {
			name := strings.ReplaceAll(s.pick(k.names), "#", flag)
			s.call(s.pick(k.needs), "i32", name, []string{k.t, k.t})
			for _, p := range []string{"eq", "ne"} {
				s.call(s.pick(k.needs), "i32", name, []string{k.t, k.t}, "%t = icmp "+p+" i32 %x, 0", "%r = select i1 %t, i32 5, i32 77")
			}
		}
	}
}
