package site

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func put(t *testing.T, dir, name, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700); err != nil {
		t.Fatal(err)
	} else if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func expectFiles(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() && d.Name() != manifestFile {
			text, _ := os.ReadFile(filepath.Join(dir, name))
			got[name] = string(text)
		}
		return err
	})
	if err != nil || !maps.Equal(got, want) {
		t.Errorf("the folder has %v, not %v: %v", got, want, err)
	}
}

func publish(t *testing.T, dir string, texts map[string]string) error {
	t.Helper()
	files := Files{}
	for name, text := range texts {
		files[name] = []byte(text)
	}
	return Publish(dir, files)
}

func TestPublishRemovesOnlyWhatItWrote(t *testing.T) {
	dir := t.TempDir()
	put(t, dir, "CNAME", "mine")
	put(t, dir, "index.html", "1") // as a build left it, whose manifest is lost
	put(t, dir, "a/notes", "mine")
	for i, site := range []map[string]string{
		{"index.html": "1", "a/old.html": "1", "b/old.html": "1", "edited.html": "1"},
		{"index.html": "2"},
	} {
		if err := publish(t, dir, site); err != nil {
			t.Fatal(err)
		} else if i == 0 {
			put(t, dir, "edited.html", "mine now")
		}
	}
	expectFiles(t, dir, map[string]string{"CNAME": "mine", "a/notes": "mine", "edited.html": "mine now", "index.html": "2"})
	if _, err := os.Stat(filepath.Join(dir, "b")); err == nil {
		t.Error("a folder that it emptied is left")
	}
}

func TestPublishWritesNothingIfAFileIsInTheWay(t *testing.T) {
	for _, name := range []string{"z.html", "z.html/inner", "sub", manifestFile} {
		dir := t.TempDir()
		put(t, dir, name, "mine")
		if err := publish(t, dir, map[string]string{"a.html": "1", "sub/b.html": "1", "z.html": "1"}); err == nil || !strings.HasPrefix(err.Error(), filepath.Join(dir, strings.TrimSuffix(name, "/inner"))+":1:1: ") {
			t.Errorf("with %s: %v", name, err)
		}
		want := map[string]string{name: "mine"}
		delete(want, manifestFile)
		expectFiles(t, dir, want)
	}
}

func TestPublishStaysInItsFolder(t *testing.T) {
	top := t.TempDir()
	dir := filepath.Join(top, "site")
	put(t, top, "outside/file", "mine")
	hash := hashOf([]byte("mine"))
	put(t, dir, manifestFile, `{"../outside/file": ["`+hash+`"], "link/file": ["`+hash+`"]}`)
	if err := os.Symlink("../outside", filepath.Join(dir, "link")); err != nil {
		t.Skip("this needs symbolic links:", err)
	}
	if publish(t, dir, map[string]string{"link/file": "1"}) == nil {
		t.Error("it wrote through a link")
	}
	if err := publish(t, dir, map[string]string{"a.html": "1"}); err != nil {
		t.Error(err)
	}
	expectFiles(t, top, map[string]string{"outside/file": "mine", "site/a.html": "1"})
}
