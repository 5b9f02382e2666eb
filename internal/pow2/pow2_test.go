package pow2

import "testing"

func TestAgainstSearching(t *testing.T) {
	for n := 1; n < 300; n++ {
		below, above := 1, 1
		for 2*below <= n {
			below *= 2
		}
		for above < n {
			above *= 2
		}
		if Floor(n) != below || Ceil(n) != above || Is(n) != (below == n) {
			t.Errorf("%d has the floor %d and the ceiling %d, and Is says %t", n, Floor(n), Ceil(n), Is(n))
		}
		if up := RoundUp(n, 16); up%16 != 0 || up < n || up >= n+16 {
			t.Errorf("%d rounds up to %d", n, up)
		}
		if a := int(AlignAt(16, n)); a > 16 || n%a != 0 || a < 16 && n%(2*a) == 0 {
			t.Errorf("the offset %d has the alignment %d", n, a)
		}
	}
	if Is(0) || Is(-8) || Ceil(0) != 1 || AlignAt(8, 0) != 8 || AlignAt(8, -4) != 4 {
		t.Error("0 or a negative number is mistaken")
	}
}
