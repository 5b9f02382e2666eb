package main

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/eval"
)

var id = regexp.MustCompile(`(?m)^\{"id": (\d+).*\n`)

func matches(input, condition string) (ids string, err error) {
	var out strings.Builder
	err = filter(&out, strings.NewReader(input), condition)
	return strings.TrimSpace(id.ReplaceAllString(out.String(), "$1 ")), err
}

func TestFilter(t *testing.T) {
	orders, err := os.ReadFile("orders.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		condition, ids string
		err            error
		where          string
	}{
		{condition: `price * count > 100 && customer.country in ["DE", "FR"]`, ids: "2 3"},
		{condition: `express || count == 0`, ids: "2 4 5"},
		{condition: `len(ratings) > 0 && ratings[0] >= 4`, ids: "1 3"},
		{condition: `any(ratings, # < 4)`, ids: "2 3"}, // in the VM
		{`ratings[0] >= 4`, "1 3", eval.ErrIndex, "line 4: "},
		{`customer.name == "Ada"`, "1", eval.ErrNilPointer, "line 5: "},
		{`prise > 1`, "", eval.ErrInvalid, ":1:1: "},
		{`price`, "", eval.ErrResultType, ":1:1: "},
	} {
		ids, err := matches(string(orders), c.condition)
		if ids != c.ids || !errors.Is(err, c.err) || !strings.Contains(fmt.Sprint(err), c.where) {
			t.Errorf("%s keeps %q with the error %v; want %q, %s%v", c.condition, ids, err, c.ids, c.where, c.err)
		}
	}
}

func TestSeveralBatches(t *testing.T) {
	var input strings.Builder
	for i := range 2 * batchSize {
		fmt.Fprintf(&input, "{\"id\": %d}\n", i)
	}
	if ids, err := matches(input.String(), "id % 1000 == 24"); ids != "24 1024 2024" || err != nil {
		t.Errorf("it keeps %q: %v", ids, err)
	}
	if ids, err := matches(input.String()+"{\n", "id == 7"); ids != "7" || !strings.HasPrefix(fmt.Sprint(err), "line 2049: ") {
		t.Errorf("before a bad line it keeps %q: %v", ids, err)
	}
}
