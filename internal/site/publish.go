package site

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/tblgen/tblgen/internal/atomicfile"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/jobs"
)

// manifestFile lists what Publish wrote into a folder: for each path, the hashes of what it may hold.
const manifestFile = ".tblgen-site.json"

type manifest map[string][]string

func hashOf(text []byte) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16])
}

// folder is where a site goes. It is read through an os.Root, so no link and no entry of a manifest leads out of it.
type folder struct {
	*os.Root
	written manifest
}

// holds returns what is at a path, and whether that is absent or just what was written there.
func (f folder) holds(name string) (text []byte, ours bool) {
	info, err := f.Lstat(name)
	if err == nil && info.Mode().IsRegular() {
		text, err = f.ReadFile(name)
		return text, err == nil && slices.Contains(f.written[name], hashOf(text))
	}
	return nil, errors.Is(err, fs.ErrNotExist)
}

// write writes some of the files and a manifest, or else none. The manifest takes its place first.
func (f folder) write(files Files, names []string, m manifest) error {
	var all []atomicfile.File
	for _, name := range names {
		if err := f.MkdirAll(path.Dir(name), 0o777); err != nil {
			return err
		}
		all = append(all, atomicfile.File{Path: filepath.Join(f.Name(), filepath.FromSlash(name)), Text: string(files[name])})
	}
	text, _ := json.MarshalIndent(m, "", " ") // strings always can be
	return atomicfile.WriteAll(append(all, atomicfile.File{Path: filepath.Join(f.Name(), manifestFile), Text: string(text)}))
}

// sweep removes, from the folders of a site, the temporary files of a run that was killed. They would be served with it.
func (f folder) sweep(m manifest) {
	dirs := map[string]bool{".": true}
	for name := range m {
		dirs[path.Dir(name)] = true
	}
	for dir := range dirs {
		entries, _ := fs.ReadDir(f.FS(), dir) // a new folder is not there yet
		for _, e := range entries {
			if atomicfile.IsTemporary(e.Name()) {
				_ = f.Remove(path.Join(dir, e.Name())) // it is in the way of nothing
			}
		}
	}
}

// Publish writes a site into a folder. It replaces and removes only files that it wrote before and that no one
// has changed since. If another file is in the way, it writes nothing.
func Publish(dir string, files Files) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return fmt.Errorf("cannot make the folder for the site: %w", err)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // it was only read
	f := folder{Root: root}
	if text, absent := f.holds(manifestFile); !absent && json.Unmarshal(text, &f.written) != nil {
		return diag.Errorf(diag.Whole(filepath.Join(dir, manifestFile)), "this is not the list of files that tblgen docs wrote; move it, or give another folder")
	}
	var changed []string
	var taken []error
	final, both, blamed := manifest{}, manifest{}, map[string]bool{}
	maps.Copy(both, f.written)
	names, hashes := slices.Sorted(maps.Keys(files)), make([]string, len(files))
	jobs.Run(len(names), jobs.Cores(len(names)), func(_, i int) { hashes[i] = hashOf(files[names[i]]) })
	for i, name := range names {
		final[name] = []string{hashes[i]}
		both[name] = slices.Concat(final[name], f.written[name])
		switch text, ours := f.holds(name); {
		case text != nil && bytes.Equal(text, files[name]): // even if the manifest was lost
		case ours:
			changed = append(changed, name)
		default:
			if info, err := f.Lstat(path.Dir(name)); err == nil && !info.IsDir() {
				name = path.Dir(name)
			}
			if !blamed[name] {
				taken = append(taken, diag.Errorf(diag.Whole(filepath.Join(dir, name)), "tblgen docs did not write this as it is now, so nothing was written; move it, or give another folder"))
			}
			blamed[name] = true
		}
	}
	if len(taken) > 0 {
		return errors.Join(taken[:min(len(taken), 10)]...)
	}
	f.sweep(both)
	// Whenever this is cut short, the manifest knows each file as it was and as it will be.
	err = f.write(files, changed, both)
	for name := range f.written {
		if err != nil || files[name] != nil {
			continue
		}
		if text, ours := f.holds(name); text != nil && ours {
			err = f.Remove(name)
			_ = f.Remove(path.Dir(name)) // which fails unless that was the folder's last file
		}
	}
	if err != nil {
		return err
	}
	return f.write(nil, nil, final)
}
