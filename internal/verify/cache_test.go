package verify

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"
)

func open(t *testing.T, dir, build, solver string) *Cache {
	t.Helper()
	c, err := OpenCache(dir, build, solver)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func keep(t *testing.T, c *Cache, meaning string, e entry) {
	t.Helper()
	c.put(meaning, e)
	if err := c.Save(); err != nil {
		t.Error(err)
	}
}

func TestTheCacheServesOnlyTheSameQuestion(t *testing.T) {
	dir := t.TempDir()
	c := open(t, dir, "build", "4.1")
	keep(t, c, "quick", entry{Result: Result{Verdict: Wrong}, Limit: time.Second})
	keep(t, c, "slow", entry{Result: Result{Verdict: Tested, TimedOut: true}, Limit: time.Second})
	for _, k := range []struct {
		build, solver, meaning string
		limit                  time.Duration
		want                   bool
	}{
		{"build", "4.1", "quick", time.Hour, true},
		{"build", "4.1", "slow", time.Second, true},
		{"build", "4.1", "slow", time.Minute, false},
		{"build", "4.1", "other", time.Second, false},
		{"newer", "4.1", "quick", time.Second, false},
		{"build", "4.2", "quick", time.Second, false},
		{"build", "", "quick", time.Second, false},
	} {
		if e, ok := open(t, dir, k.build, k.solver).get(k.meaning, k.limit); ok != k.want || ok && e.Verdict == Proved {
			t.Errorf("%+v gives %+v, %t", k, e, ok)
		}
	}
}

func TestADamagedCacheIsIgnored(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"cut":     func(b []byte) []byte { return b[:len(b)/2] },
		"empty":   func([]byte) []byte { return nil },
		"altered": func(b []byte) []byte { return bytes.Replace(b, []byte("wrong"), []byte("proved"), 1) },
	} {
		dir := t.TempDir()
		c := open(t, dir, "", "")
		keep(t, c, "rule", entry{Result: Result{Verdict: Wrong}})
		path := filepath.Join(dir, c.segments[0])
		content, _ := os.ReadFile(path)
		if err := os.WriteFile(path, damage(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if e, ok := open(t, dir, "", "").get("rule", 0); ok {
			t.Errorf("%s: got %+v", name, e)
		}
	}
}

func TestRunsAtOnceLoseNothing(t *testing.T) {
	const runs, each = 4, 3 * maxSegments
	dir := t.TempDir()
	var group sync.WaitGroup
	for run := range runs {
		c := open(t, dir, "", "")
		group.Go(func() {
			for n := range each {
				keep(t, c, fmt.Sprint(run, "-", n), entry{})
			}
		})
	}
	group.Wait()
	if c := open(t, dir, "", ""); len(c.entries) != runs*each || len(c.segments) > runs*maxSegments {
		t.Errorf("%d results in %d files; want %d, in few", len(c.entries), len(c.segments), runs*each)
	}
}

func TestTheCacheIsBounded(t *testing.T) {
	dir, old := t.TempDir(), time.Now().Add(-time.Hour)
	write := func(name string, size int64, made time.Time) string {
		path := filepath.Join(dir, name)
		if os.WriteFile(path, nil, 0o600) != nil || os.Truncate(path, size) != nil || os.Chtimes(path, made, made) != nil {
			t.Fatal("cannot write", path)
		}
		return path
	}
	oldest, newer := write(fmt.Sprintf("%016x-%032x.proofs", 1, 1), maxCacheBytes/2, old), write(fmt.Sprintf("%016x-%032x.proofs", 2, 2), maxCacheBytes/2, old.Add(time.Minute))
	foreign := write("notes.proofs", maxCacheBytes, old.Add(-time.Hour))
	keep(t, open(t, dir, "", ""), "rule", entry{})
	for path, want := range map[string]bool{oldest: false, newer: true, foreign: true} {
		if _, err := os.Stat(path); (err == nil) != want {
			t.Errorf("%s: %v", path, err)
		}
	}
	if kept := newest(map[string]entry{"a": {Made: 1}, "b": {Made: 3}, "c": {Made: 2}}, 2); len(kept) != 2 || kept["a"].Made != 0 {
		t.Errorf("the newest are %v", kept)
	}
}
