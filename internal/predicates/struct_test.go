package predicates

import (
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/expr-lang/expr"

	"github.com/tblgen/tblgen/internal/diag"
)

type (
	status string
	part   struct{ Weight float64 }
	cycle  struct{ *cycle }
	order  struct {
		part
		Count   int
		Small   int8
		Price   float64
		Paid    bool
		Name    string
		Status  status
		Wait    time.Duration
		When    time.Time
		Limit   *int
		Twice   **part
		Urgent  *bool
		Part    *part
		Parts   []part
		Counts  []int
		Extra   map[string]int
		Own     func(int) int `expr:"bitnot"`
		Skipped int           `expr:"-"`
	}
)

func (order) Total() int { return 0 }

// TestRefusals reads pairs of lines: source, and the error that it must give.
func TestRefusals(t *testing.T) {
	const path = "testdata/refusals.txt"
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	want := strings.ReplaceAll(string(data), "\r", "")
	var got strings.Builder
	for entry := range strings.SplitSeq(strings.TrimSpace(want), "\n\n") {
		line, _, _ := strings.Cut(entry, "\n")
		source, env := line, reflect.TypeFor[order]()
		switch line {
		case "# not a struct":
			env = reflect.TypeFor[*order]()
		case "# a struct that embeds itself":
			source, env = "Cycles[0].X", reflect.TypeFor[struct{ Cycles []cycle }]()
		case "# too long":
			source = strings.Repeat("1 + ", 2000) + "1"
		case "# nested chains":
			source = strings.Repeat("1 < (", 100) + "1" + strings.Repeat(") < 1", 100)
		}
		_, refusal := OverStruct(diag.NewText("source", source), env)
		if refusal == nil {
			t.Fatalf("%s is accepted", line)
		}
		fmt.Fprintf(&got, "%s\n%s: %s\n\n", line, refusal.Pos, refusal.Message)
	}
	if *update {
		if err := os.WriteFile(path, []byte(got.String()), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if got.String() != want {
		t.Errorf("the messages differ from %s; see how with -update and git diff", path)
	}
}

func TestNestedChainsInARule(t *testing.T) {
	if _, err := Parse(diag.NewText("rule", strings.Repeat("1 < (", 100)+"1"+strings.Repeat(") < 1", 100))); err == nil {
		t.Error("2 to the 100 comparisons are accepted")
	}
}

func TestDivisionsInTheVM(t *testing.T) {
	for source, want := range map[string]string{
		"divExact(-6, 3)": "-2", "divExact(7, 2)": "an exact division leaves a remainder", "divExact(0, 0)": "divide by zero",
		"divFloor(-7, 2)": "-4", "divFloor(7, -2)": "-4", "divFloor(-7, -2)": "3", "divFloor(-8, 2)": "-4",
		"divNonNeg(7, -2)": "-3", "divNonNeg(-7, 2)": "negative dividend", "divNonNeg(-7, 0)": "divide by zero",
		"remNonNeg(7, -2)": "1", "remNonNeg(-7, 2)": "negative dividend", "divFloor(true ? 1.5 : 1, 2)": "takes integers",
	} {
		p, err := expr.Compile(source, Divisions)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := expr.Run(p, nil); err == nil && fmt.Sprint(got) != want || err != nil && (len(want) < 3 || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s gives %v, %v; want %s", source, got, err, want)
		}
	}
}
