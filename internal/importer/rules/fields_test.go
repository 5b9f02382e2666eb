package rules_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

// shape is a kind of PatFrag, with a pattern that uses it to select the instruction HIT.
type shape struct{ fragment, pattern string }

var (
	aLoad       = shape{"(ops node:$p), (unindexedload node:$p)> { let IsLoad = true;", "(i32 (F GPR:$p)), (HITload GPR:$p)"}
	aBareLoad   = shape{"(ops node:$p), (ld node:$p)> { let IsLoad = true;", "(i32 (F GPR:$p)), (HITload GPR:$p)"}
	aVectorLoad = shape{"(ops node:$p), (zextload node:$p)> { let IsLoad = true;", "(v4i32 (F GPR:$p)), (HITvload GPR:$p)"}
	aStore      = shape{"(ops node:$v, node:$p), (unindexedstore node:$v, node:$p)> { let IsStore = true;", "(F i32:$v, GPR:$p), (HITstore GPR:$v, GPR:$p)"}
	aTruncStore = shape{"(ops node:$v, node:$p), (truncstore node:$v, node:$p)> { let IsStore = true;", "(F v4i32:$v, GPR:$p), (HITvstore VPR:$v, GPR:$p)"}
	anAtomic    = shape{"(ops node:$p), (atomic_load node:$p)> { let IsAtomic = true;", "(i32 (F GPR:$p)), (HITload GPR:$p)"}
	aPublish    = shape{"(ops node:$v, node:$p), (atomic_store node:$v, node:$p)> { let IsAtomic = true;", "(F i32:$v, GPR:$p), (HITstore GPR:$v, GPR:$p)"}
	anUpdate    = shape{"(ops node:$p, node:$v), (atomic_swap node:$p, node:$v)> { let IsAtomic = true;", "(i32 (F GPR:$p, GPR:$v)), (HITswap GPR:$p, GPR:$v)"}
	aDiscard    = shape{anUpdate.fragment, "(F GPR:$p, i32:$v), (HITupdate GPR:$p, GPR:$v)"}
	anOperand   = shape{"(ops node:$a), (ctpop node:$a)> {", "(i32 (bswap (i32 (F i32:$a)))), (HITplain GPR:$a)"}
	// Before LLVM 18, the address of an atomic store came first.
	anOldPublish = shape{"(ops node:$p, node:$v), (old_store node:$p, node:$v)> { let IsAtomic = true;", "(F GPR:$p, i32:$v), (HITstore GPR:$v, GPR:$p)"}
)

const hits = `include "Base.td"
def HITload : Loads<(outs GPR:$d), (ins GPR:$p)>;
def HITvload : Loads<(outs VPR:$d), (ins GPR:$p)>;
def HITstore : Stores<(ins GPR:$v, GPR:$p)>;
def HITvstore : Stores<(ins VPR:$v, GPR:$p)>;
def HITswap : Loads<(outs GPR:$d), (ins GPR:$p, GPR:$v)> { let mayStore = true; }
def HITupdate : Loads<(outs), (ins GPR:$p, GPR:$v)> { let mayStore = true; }
def HITplain : Plain<(outs GPR:$d), (ins GPR:$a)>;
def old_store : SDNode<"ISD::ATOMIC_STORE", SDTypeProfile<0, 2, [SDTCisPtrTy<0>, SDTCisInt<1>]>, [SDNPHasChain, SDNPMayStore, SDNPMemOperand]>;
def : GINodeEquiv<G_STORE, old_store> { let CheckMMOIsAtomic = true; }
`

func loads(opcode, access string) string {
	return fmt.Sprintf("%%r:_(s32) = G_%s %%p :: (load %s)", opcode, access)
}
func stores(access string) string { return "G_STORE %a, %p :: (store " + access + ")" }
func swaps(ordering string) string {
	return "%r:_(s32) = G_ATOMICRMW_XCHG %p, %a :: (load store " + ordering + " (s32))"
}

func inSpace(n int) string {
	return fmt.Sprintf("%%q:_(p%d) = COPY $r5; %%r:_(s32) = G_LOAD %%q :: (load (s32), addrspace %[1]d)", n)
}

type field struct {
	shape
	sets             string
	accepts, refuses []string
}

// among returns a case that accepts some of a list, and refuses the rest.
func among(s shape, sets string, all []string, accepted ...int) field {
	f := field{shape: s, sets: sets}
	for i, instructions := range all {
		if slices.Contains(accepted, i) {
			f.accepts = append(f.accepts, instructions)
		} else {
			f.refuses = append(f.refuses, instructions)
		}
	}
	return f
}

func fields() []field {
	kinds := []string{
		loads("LOAD", "(s32)"), loads("LOAD", "(s8)"), loads("SEXTLOAD", "(s8)"), loads("ZEXTLOAD", "(s8)"), loads("ZEXTLOAD", "(s16)"),
		loads("LOAD", "acquire (s32)"), loads("LOAD", "acquire (s8)"), loads("SEXTLOAD", "acquire (s8)"), loads("ZEXTLOAD", "acquire (s8)"),
	}
	widths := []string{stores("(s32)"), stores("(s16)"), stores("(s8)"), stores("release (s32)"), stores("release (s16)")}
	orderings := []string{swaps("monotonic"), swaps("acquire"), swaps("release"), swaps("acq_rel"), swaps("seq_cst")}
	aligned := []string{loads("LOAD", "(s32), align 4"), loads("LOAD", "(s32), align 8"), loads("LOAD", "(s32), align 16")}
	spaces := []string{inSpace(0), inSpace(1), inSpace(2), inSpace(3)}
	const count = "%c:_(s32) = G_CTPOP %a; %r:_(s32) = G_BSWAP %c"
	return []field{
		among(aBareLoad, "IsUnindexed = true", append(kinds[:1:1], kinds[5], "%r:_(s32), %q:_(p0) = G_INDEXED_LOAD %p, %a, 1 :: (load (s32))"), 0),
		among(aLoad, "IsNonExtLoad = true", kinds, 0),
		among(aLoad, "IsAnyExtLoad = true", kinds, 1),
		among(aLoad, "IsSignExtLoad = true", kinds, 2),
		among(aLoad, "IsZeroExtLoad = true", kinds, 3, 4),
		among(aLoad, "IsZeroExtLoad = true; let MemoryVT = i16", kinds, 4),
		among(aLoad, "IsZeroExtLoad = true; let IsSignExtLoad = false", kinds, 3, 4),
		among(aLoad, "MemoryVT = i8", kinds, 1),
		among(aLoad, "MinAlignment = 8", aligned, 1, 2),
		among(aLoad, "AddressSpaces = [2]", spaces, 2),
		among(aLoad, "AddressSpaces = [1, 3]", spaces, 1, 3),
		among(aVectorLoad, "ScalarMemoryVT = i16", []string{
			"%r:_(<4 x s32>) = G_ZEXTLOAD %p :: (load (<4 x s16>))", "%r:_(<4 x s32>) = G_ZEXTLOAD %p :: (load (<4 x s8>))",
		}, 0),
		among(aStore, "IsTruncStore = true", widths, 1, 2),
		among(aStore, "IsTruncStore = false", widths, 0),
		among(aStore, "IsTruncStore = true; let MemoryVT = i16", widths, 1),
		among(aStore, "MinAlignment = 4", []string{stores("(s32), align 2"), stores("(s32), align 4")}, 1),
		among(aTruncStore, "ScalarMemoryVT = i8", []string{
			"G_STORE %v, %p :: (store (<4 x s8>))", "%t:_(<4 x s8>) = G_TRUNC %v; G_STORE %t, %p :: (store (<4 x s8>))", "G_STORE %v, %p :: (store (<4 x s16>))",
		}, 0, 1),
		among(anAtomic, "IsNonExtLoad = true", kinds, 5),
		among(anAtomic, "IsAnyExtLoad = true", kinds, 6),
		among(anAtomic, "IsSignExtLoad = true", kinds, 7),
		among(anAtomic, "IsZeroExtLoad = true", kinds, 8),
		among(anAtomic, "MemoryVT = i32", kinds, 5),
		among(aPublish, "MemoryVT = i16", widths, 4),
		among(anOldPublish, "MemoryVT = i32", widths, 3),
		among(anUpdate, "MemoryVT = i8", []string{orderings[0], strings.Replace(orderings[0], "(s32))", "(s8))", 1)}, 1),
		among(anUpdate, "IsAtomicOrderingMonotonic = true", orderings, 0),
		among(anUpdate, "IsAtomicOrderingAcquire = true", orderings, 1),
		among(anUpdate, "IsAtomicOrderingRelease = true", orderings, 2),
		among(anUpdate, "IsAtomicOrderingAcquireRelease = true", orderings, 3),
		among(anUpdate, "IsAtomicOrderingSequentiallyConsistent = true", orderings, 4),
		among(anUpdate, "IsAtomicOrderingAcquireOrStronger = true", orderings, 1, 3, 4),
		among(anUpdate, "IsAtomicOrderingAcquireOrStronger = false", orderings, 0),
		among(anUpdate, "IsAtomicOrderingReleaseOrStronger = true", orderings, 2, 3, 4),
		among(anUpdate, "IsAtomicOrderingReleaseOrStronger = false", orderings, 0),
		// As in LLVM, a flag for one ordering asks nothing when it is false.
		among(anUpdate, "IsAtomicOrderingAcquire = false", append(orderings[:5:5], kinds[0]), 0, 1, 2, 3, 4),
		among(aDiscard, "HasNoUse = true", []string{strings.Replace(orderings[0], "%r", "%x", 1), orderings[0]}, 0),
		among(anOperand, "HasOneUse = true", []string{count, count + "; %s:_(s32) = G_BSWAP %c; USE %s"}, 0),
	}
}

// Each case has a feature of its own, so that one target holds them all.
func TestFields(t *testing.T) {
	text := hits
	for i, f := range fields() {
		text += fmt.Sprintf("def : Feature<\"f%d\">;\ndef If%[1]d : Needs<\"f%[1]d\">;\ndef frag%[1]d : PatFrag<%s let %s; }\n", i, f.fragment, f.sets)
		text += fmt.Sprintf("let Predicates = [If%d] in def Case%[1]d : Pat<%s>;\n", i, strings.Replace(f.pattern, "(F ", fmt.Sprintf("(frag%d ", i), 1))
	}
	const mapping = "format = 1\npointer_size = 32\n"
	records := load(t, llvmtest.Write(t, "Fields.td", text))
	target := imported(t, records, mapping).Target()
	translated, _ := translate(t, records, mapping)
	for i, f := range fields() {
		t.Run(f.sets, func(t *testing.T) {
			if rule := outcome(t, translated, fmt.Sprint("Case", i)).Rules; len(rule) == 0 || !strings.Contains(rule[0].Text, fmt.Sprint("(frag", i)) {
				t.Error("the rule does not name the fragment")
			}
			for _, generic := range slices.Concat(f.accepts, f.refuses) {
				got, err := selected(t, target, fmt.Sprint("+f", i), strings.Split(generic, "; ")...)
				if hit := strings.Contains(strings.Join(got, " "), "HIT"); hit != slices.Contains(f.accepts, generic) {
					t.Errorf("%s gives %q (%v)", generic, got, err)
				}
			}
		})
	}
}
