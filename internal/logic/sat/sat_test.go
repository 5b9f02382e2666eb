package sat

import (
	"math/big"
	"math/rand/v2"
	"testing"
)

// TestAgreesWithTruthTables asks many questions of each random circuit, with more known each time.
func TestAgreesWithTruthTables(t *testing.T) {
	const inputs = 11
	r := rand.New(rand.NewPCG(1, 2))
	ones := new(big.Int).Sub(new(big.Int).Lsh(big.NewInt(1), 1<<inputs), big.NewInt(1))
	columns := make([]*big.Int, inputs)
	for i := range columns {
		columns[i] = new(big.Int)
		for row := range 1 << inputs {
			columns[i].SetBit(columns[i], row, uint(row>>i&1))
		}
	}
	answers := map[Answer]int{}
	for range 400 {
		c, known := New(), new(big.Int).Set(ones)
		s := c.NewSolver()
		lits, tables := []Lit{False}, []*big.Int{new(big.Int)}
		for _, column := range columns {
			lits, tables = append(lits, c.Input()), append(tables, column)
		}
		pick := func() (Lit, *big.Int) {
			i := max(r.IntN(len(lits)), r.IntN(len(lits)))
			if r.IntN(2) == 0 {
				return lits[i], tables[i]
			}
			return lits[i].Not(), new(big.Int).Xor(tables[i], ones)
		}
		for range 300 {
			x, xs := pick()
			y, ys := pick()
			z, zs := pick()
			table := new(big.Int)
			switch r.IntN(8) {
			case 0:
				lits, tables = append(lits, c.And(x, y)), append(tables, table.And(xs, ys))
			case 1, 2:
				lits, tables = append(lits, c.Xor(x, y)), append(tables, table.Xor(xs, ys))
			case 3, 4:
				lits, tables = append(lits, c.Ite(x, y, z)), append(tables, table.Or(table.And(xs, ys), new(big.Int).AndNot(zs, xs)))
			case 5:
				if r.IntN(40) == 0 {
					s.Forget()
					known.Set(ones)
				}
				s.Assume(x, y, z)
				known.And(known, table.Or(table.Or(xs, ys), zs))
			default:
				want := Possible
				if table.And(table.And(known, xs), ys).Sign() == 0 {
					want = Impossible
				}
				if answers[want]++; s.Solve(c.And(x, y), 1<<20) != want {
					t.Fatalf("the answer should be %d", want)
				}
			}
		}
	}
	if answers[Possible] < 5000 || answers[Impossible] < 5000 {
		t.Errorf("the questions are one-sided: %v", answers)
	}
}

// TestPigeons takes thousands of conflicts, and so also restarts.
func TestPigeons(t *testing.T) {
	for _, k := range []struct {
		pigeons, patience int
		want              Answer
	}{{7, 1 << 20, Possible}, {8, 1 << 20, Impossible}, {8, 50, Unknown}} {
		c, all := New(), True
		s := c.NewSolver()
		var taken [7]Lit
		for range k.pigeons {
			some := False
			for hole := range taken {
				here := c.Input()
				s.Assume(here.Not(), taken[hole].Not())
				some, taken[hole] = c.Or(some, here), c.Or(taken[hole], here)
			}
			all = c.And(all, some)
		}
		if got := s.Solve(all, k.patience); got != k.want {
			t.Errorf("%+v: got %d", k, got)
		}
	}
}
