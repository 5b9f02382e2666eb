package verify

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tblgen/tblgen/internal/atomicfile"
)

const (
	maxCacheBytes = 64 << 20 // of a folder, and the oldest files go first
	maxEntries    = 100_000  // of one prover
	maxSegments   = 8        // more are merged
)

// Cache keeps results by the meanings of their rules. It is safe for concurrent use, and a nil one keeps nothing.
//
// Its folder has segments, which never change. Each is named for the prover that wrote it and for the checksum of its
// content. So runs need no lock and lose none of each other's results, and a damaged file is known as that.
type Cache struct {
	dir, prover string

	mutex    sync.Mutex
	entries  map[string]entry
	fresh    map[string]entry // those that no segment has yet
	segments []string         // the files that the others are in
}

type entry struct {
	Result
	Took  time.Duration `json:"took"`
	Limit time.Duration `json:"limit"`
	Made  int64         `json:"made"` // in Unix seconds
}

var segmentName = regexp.MustCompile(`^[0-9a-f]{16}-[0-9a-f]{32}\.proofs$`)

// Build returns a digest of the running program, which holds both the generator and the prover.
var Build = sync.OnceValues(func() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	f, err := os.Open("/proc/self/exe") // where there is one, it is still this program once another is installed over it
	if err != nil {
		if f, err = os.Open(path); err != nil {
			return "", err
		}
	}
	defer f.Close() //nolint:errcheck // it was only read
	sum := sha256.New()
	_, err = io.Copy(sum, f)
	return fmt.Sprintf("%x", sum.Sum(nil)), err
})

// OpenCache reads what a build found with a version of the solver. It passes over files that it cannot read.
func OpenCache(dir, build, solver string) (*Cache, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	c := &Cache{dir: dir, prover: fmt.Sprintf("%.8x", sha256.Sum256([]byte(build+" "+solver))), entries: map[string]entry{}, fresh: map[string]entry{}}
	files, err := c.files()
	for _, f := range files {
		if strings.HasPrefix(f.Name(), c.prover) && f.Size() <= maxCacheBytes {
			c.read(f.Name())
		}
	}
	return c, err
}

// files returns the segments of all provers, the newest first. The folder may hold files that are not the cache's.
func (c *Cache) files() (files []fs.FileInfo, err error) {
	all, err := os.ReadDir(c.dir)
	for _, f := range all {
		if info, gone := f.Info(); gone == nil && info.Mode().IsRegular() && segmentName.MatchString(f.Name()) {
			files = append(files, info)
		}
	}
	slices.SortStableFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	return files, err
}

func (c *Cache) nameFor(content []byte) string {
	return fmt.Sprintf("%s-%.16x.proofs", c.prover, sha256.Sum256(append([]byte(c.prover), content...)))
}

func (c *Cache) read(name string) {
	path := filepath.Join(c.dir, name)
	content, err := os.ReadFile(path)
	var entries map[string]entry
	if err != nil || c.nameFor(content) != name || json.Unmarshal(content, &entries) != nil {
		return
	}
	_ = os.Chtimes(path, time.Time{}, time.Now()) // so that what is in use goes last; a cache that is only readable still serves
	c.segments = append(c.segments, name)
	for meaning, e := range entries {
		if old, ok := c.entries[meaning]; !ok || old.TimedOut && (!e.TimedOut || e.Limit > old.Limit) {
			c.entries[meaning] = e
		}
	}
}

// get returns what was found of a meaning, unless that ran out of less time than there is now.
func (c *Cache) get(meaning string, limit time.Duration) (entry, bool) {
	if c == nil {
		return entry{}, false
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	e, ok := c.entries[meaning]
	return e, ok && (!e.TimedOut || e.Limit >= limit)
}

func (c *Cache) put(meaning string, e entry) {
	if c == nil {
		return
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	e.Made = time.Now().Unix()
	c.entries[meaning], c.fresh[meaning] = e, e
}

// Save writes what is new.
func (c *Cache) Save() error {
	if c == nil {
		return nil
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if len(c.fresh) == 0 {
		return nil
	}
	entries, merged := c.fresh, []string(nil)
	if len(c.segments) >= maxSegments {
		entries, merged = newest(c.entries, maxEntries), c.segments
	}
	content, err := json.Marshal(entries)
	if err != nil {
		return err
	}
	name := c.nameFor(content)
	if err := atomicfile.Write(filepath.Join(c.dir, name), func(w io.Writer) error { _, err := w.Write(content); return err }); err != nil {
		return err
	}
	c.fresh, c.segments = map[string]entry{}, append(c.segments[len(merged):], name)
	return c.trim(name, merged, maxCacheBytes)
}

func newest(entries map[string]entry, n int) map[string]entry {
	if len(entries) > n {
		byAge := slices.SortedFunc(maps.Keys(entries), func(a, b string) int { return cmp.Compare(entries[b].Made, entries[a].Made) })
		for _, meaning := range byAge[n:] {
			delete(entries, meaning)
		}
	}
	return entries
}

// trim removes the segments that were merged into another, and the oldest of those for which there is no room.
func (c *Cache) trim(keep string, merged []string, room int64) error {
	const block = 4096 // the least that a file takes
	files, err := c.files()
	for _, f := range files {
		needless := slices.Contains(merged, f.Name())
		if !needless {
			room -= max(f.Size(), block)
		}
		if f.Name() != keep && (needless || room < 0) {
			if failed := os.Remove(filepath.Join(c.dir, f.Name())); !errors.Is(failed, fs.ErrNotExist) { // another run may have
				err = cmp.Or(err, failed)
			}
		}
	}
	return err
}
