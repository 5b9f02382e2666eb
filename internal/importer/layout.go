package importer

import (
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/importer/machine"
	"github.com/tblgen/tblgen/internal/importer/tomlout"
	"github.com/tblgen/tblgen/td"
	"github.com/tblgen/tblgen/td/tablegen"
)

// fileBytes is the size at which a file is continued in another. An editor opens that at once, and it holds fewer keys than a file may.
const fileBytes = 960 << 10

// The fragments of the mapping are in one file, and the topics are laid out first so that it has this name.
const mappedTopic, mappedFile = "mapped", importedDir + "/mapped.toml"

// piece is the TOML of one record or table, with what it stands for.
type piece struct {
	text        string
	name        string // of the rule, definition or instruction, or ""
	instruction *machine.Instruction
	offset      int // in its file
}

// file is a generated file.
type file struct {
	pieces []piece
	size   int
}

// at returns the piece that holds an offset.
func (f *file) at(offset int) *piece {
	i, _ := slices.BinarySearchFunc(f.pieces, offset+1, func(p piece, offset int) int { return p.offset - offset })
	return &f.pieces[max(0, i-1)]
}

// layout sorts pieces into files.
type layout struct {
	files map[string]*file
	open  map[string]*file // by topic or source file
	taken map[string]bool  // in lower case, as some file systems compare names
}

var notInFileName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

func (l *layout) add(group string, p piece) {
	f := l.open[group]
	if f == nil || f.size+len(p.text) > fileBytes {
		const longest = 80
		stem := notInFileName.ReplaceAllString(strings.TrimSuffix(path.Base(group), path.Ext(group)), "_")
		stem = stem[:min(len(stem), longest)]
		name := stem
		for n := 2; l.taken[strings.ToLower(name)]; n++ {
			name = stem + "-" + strconv.Itoa(n)
		}
		f = &file{size: stampLength}
		l.open[group], l.taken[strings.ToLower(name)], l.files[importedDir+"/"+name+".toml"] = f, true, f
	}
	p.offset = f.size
	f.pieces, f.size = append(f.pieces, p), f.size+1+len(p.text)
}

// layOut puts the files of imported/ into the folder, in the place of those of an earlier round.
func (j *job) layOut() {
	l := layout{map[string]*file{}, map[string]*file{}, map[string]bool{"target": true}}
	var w tomlout.Writer
	var settings string
	var instructions []machine.Piece
	for _, p := range j.machine.Pieces() {
		switch {
		case p.Topic == "machine":
			settings += p.Text
		case p.Record != nil:
			instructions = append(instructions, p)
		default:
			l.add(p.Topic, piece{text: p.Text})
		}
	}
	for _, d := range j.rules.Definitions {
		l.add(d.Topic, piece{text: d.Text, name: d.Name})
	}
	for _, c := range j.complexPatterns() {
		for _, form := range c.Forms {
			writeFragment(&w, c.Fragment.Value, form)
			l.add(mappedTopic, piece{text: w.Take()})
		}
	}
	for _, p := range instructions {
		in := j.machine.Instruction(p.Record)
		l.add(j.home(p.Record), piece{text: p.Text, name: in.Name, instruction: in})
	}
	for _, o := range j.rules.Outcomes {
		for _, r := range o.Rules {
			if r.Text != "" {
				l.add(j.home(o.Pattern.Record), piece{text: r.Text, name: r.Name})
			}
		}
	}

	var includes []string
	for _, name := range slices.Sorted(maps.Keys(l.files)) {
		includes = append(includes, path.Base(name))
	}
	w.Int("format", td.Format)
	w.Text("name", j.machine.Name)
	w.List("include", includes)
	l.files[importedTop] = &file{pieces: []piece{{text: w.Take()}, {text: settings}}}

	for name := range j.files {
		delete(j.folder.fresh, name)
	}
	j.files = l.files
	for name, f := range j.files {
		var text strings.Builder
		text.Grow(f.size)
		for _, p := range f.pieces {
			text.WriteByte('\n')
			text.WriteString(p.text)
		}
		j.folder.put(name, stamp(text.String())+text.String())
	}
}

// home returns the .td file whose statement made a record: that of the outermost defm, since a multiclass may serve several.
func (j *job) home(def *tablegen.Record) string {
	positions := def.Positions()
	if len(positions) == 0 {
		return "./rules.td"
	}
	return "./" + j.source(positions[len(positions)-1].File) // so that it is no topic
}

// source returns the name of a .td file from the nearest root, which does not depend on where that lies.
func (j *job) source(name string) string {
	short, known := j.sources[name]
	if known {
		return short
	}
	whole, _ := filepath.Abs(name) // without a working folder, the base name will do
	for _, root := range j.Roots {
		root, _ = filepath.Abs(root)
		if rel, err := filepath.Rel(root, whole); err == nil && filepath.IsLocal(rel) && (short == "" || len(rel) < len(short)) {
			short = rel
		}
	}
	if short == "" {
		short = filepath.Base(name)
	}
	j.sources[name] = diag.Printable(filepath.ToSlash(short))
	return j.sources[name]
}
