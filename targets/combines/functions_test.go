package combines_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"testing"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/testing/mirtest"
)

func TestRandomFunctionsKeepTheirResults(t *testing.T) {
	t.Parallel()
	all, compared, fired := standard(t).optimizers(), 0, 0
	for seed := range uint64(90 * *effort) {
		o := all[seed%uint64(len(all))]
		compared += mirtest.Check(t, mirtest.Generate(seed, 40), model.Of(standard(t).target).Machine, func(f *mir.Function) error {
			before := firings(o)
			if err := o.Combine(f); err != nil {
				return err
			}
			once, after := text(f), firings(o)
			if err := o.Combine(f); err != nil || text(f) != once || firings(o) != after {
				return fmt.Errorf("seed %d: a second run finds more to do (%w)", seed, err)
			}
			fired += after - before
			return nil
		})
	}
	if t.Logf("%d runs compared, after %d rewrites", compared, fired); compared < 500 || fired < 500 {
		t.Error("that is too few")
	}
}

// TestNestedPatternsEnd puts the patterns of rules inside each other, where rules that undo each other would meet.
func TestNestedPatternsEnd(t *testing.T) {
	t.Parallel()
	l, r := standard(t), rand.New(rand.NewPCG(7, 8))
	// Floats would need their own inputs, and a choice of bits can be compared only where it is made.
	unfit, sized := regexp.MustCompile(`\((f[^s]|fs[^h]|intrinsic|anyext)`), regexp.MustCompile(`\b[sp]\d|ptr|cmp`)
	var outer, inner []*model.Pattern
	for _, rule := range model.Of(l.target).Combines {
		if p := l.inline(rule.Match, nil); !unfit.MatchString(p.String()) {
			if outer = append(outer, p); !sized.MatchString(p.String()) {
				inner = append(inner, p)
			}
		}
	}
	all, built := l.optimizers(), 0
	var verifier mir.Verifier
	for seed := range uint64(6000 * *effort) {
		s := &subject{library: l, rule: new(model.Rule), match: outer[r.IntN(len(outer))], nested: inner}
		w := []int{1, 2, 3, 8, 32, 32, 64, 128}[r.IntN(8)]
		before, after := s.build(seed, w), s.build(seed, w)
		if before == nil {
			continue
		}
		built++
		if err := errors.Join(all[r.IntN(len(all))].Combine(after), verifier.Verify(after), s.compare(r, before, after)); err != nil {
			t.Errorf("%v\n%s", err, text(before))
		}
	}
	if t.Logf("%d functions", built); built < 2000 {
		t.Error("that is too few")
	}
}
