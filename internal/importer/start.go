package importer

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/importer/mapping"
	"github.com/tblgen/tblgen/internal/importer/tomlout"
	"github.com/tblgen/tblgen/internal/tomlin"
	"github.com/tblgen/tblgen/td"
)

var (
	//go:embed starter/mapping.toml
	starterMapping string
	//go:embed starter/target.toml
	starterTarget string
	//go:embed starter/rules.toml
	starterRules string
)

// shipped is a mapping that comes with tblgen, in the folder llvm/ of a built-in target.
type shipped struct {
	*mapping.Mapping
	text  string
	files map[string]string // the target files that it needs, by name
}

// findShipped returns the mapping for a def of class Target, or nil.
func findShipped(builtin fs.FS, target string) (*shipped, error) {
	paths, _ := fs.Glob(builtin, "*/llvm/"+MappingFile) // it fails only on a bad pattern
	for _, name := range paths {
		text, err := fs.ReadFile(builtin, name)
		if err != nil {
			return nil, err
		}
		m, err := mapping.Parse(&diag.File{Name: name, Text: string(text)})
		if err != nil {
			return nil, err
		} else if m.Target.Value != target {
			continue
		}
		s := &shipped{m, string(text), map[string]string{}}
		others, _ := fs.Glob(builtin, path.Dir(name)+"/*.toml")
		for _, other := range slices.DeleteFunc(others, func(other string) bool { return other == name }) {
			if text, err = fs.ReadFile(builtin, other); err != nil {
				return nil, err
			}
			s.files[path.Base(other)] = string(text)
		}
		return s, nil
	}
	return nil, nil
}

// readMapping reads the author's mapping, or starts one.
func (j *job) readMapping() (err error) {
	target := ""
	if defs := j.records.DerivedFrom("Target"); len(defs) == 1 { // or else reading the machine fails, and says why
		target = defs[0].Name()
	}
	if j.shipped, err = findShipped(j.Builtin, target); err != nil {
		return err
	}
	var text string
	name := j.Mapping
	if name == "" {
		name = j.folder.path(MappingFile)
	}
	if j.Mapping != "" || j.folder.has(MappingFile) {
		if text, err = readMappingFile(name); err != nil {
			return err
		}
	} else {
		text = j.firstMapping(target)
		j.begin(MappingFile, text)
	}
	file, fault := diag.Decode(name, strings.ReplaceAll(text, "\r\n", "\n"))
	if fault != nil {
		return fault
	}
	j.mappingFile, file.Base = file, path.Base(strings.ReplaceAll(name, `\`, "/"))
	if j.mapping, err = mapping.Parse(file); err != nil {
		return err
	}
	if said := j.mapping.Target; said.Value != "" && target != "" && said.Value != target {
		return diag.Errorf(said.Pos, "this mapping is for the target %s, but the .td file describes %s; import that into another folder", said.Value, target)
	}
	return nil
}

func readMappingFile(name string) (string, error) {
	var text []byte
	info, err := os.Stat(name)
	switch {
	case err != nil:
	case !info.Mode().IsRegular():
		err = errors.New("it is not a regular file")
	case info.Size() > tomlin.MaxFileSize:
		return "", diag.Errorf(diag.Whole(name), "the file is larger than %d MiB", tomlin.MaxFileSize>>20)
	default:
		text, err = os.ReadFile(name)
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", name, err)
	}
	return string(text), nil
}

func (j *job) firstMapping(target string) string {
	if j.shipped != nil {
		return j.shipped.text
	}
	var w tomlout.Writer
	w.Text("target", target)
	var modes []string
	for _, mode := range j.records.DerivedFrom("HwMode") {
		if mode.Name() != "DefaultMode" {
			modes = append(modes, mode.Name())
		}
	}
	if len(modes) > 0 {
		w.Comment(`hardware_mode = "DefaultMode" # or ` + diag.And(modes, "or") + "; without this key, the one whose types are widest")
	}
	return strings.Replace(starterMapping, "TARGET\n", w.Take(), 1)
}

// begin adds a file that is the author's from now on.
func (j *job) begin(name, text string) {
	j.folder.put(name, text)
	j.Started = append(j.Started, name)
}

// start adds those of the author's files that a first import lacks.
func (j *job) start() {
	var includes []string
	if j.shipped != nil {
		for _, name := range slices.Sorted(maps.Keys(j.shipped.files)) {
			if j.folder.fresh[MappingFile] != nil && !j.folder.has(name) {
				j.begin(name, j.shipped.files[name])
			}
			if j.folder.fresh[name] != nil || j.folder.has(name) {
				includes = append(includes, name)
			}
		}
	}
	if !j.folder.has(td.RootFile) {
		var w tomlout.Writer
		w.Text("name", j.machine.Name)
		w.Text("extends", importedTop)
		w.List("include", includes)
		text := strings.Replace(starterTarget, "KEYS\n", w.Take(), 1)
		if includes == nil && len(j.machine.Banks) > 0 {
			text += starterRules + widthRules(j.machine)
		}
		j.begin(td.RootFile, text)
	}
}

// dropUnfit turns into comments the faulty records of the files that this import starts, which may have been written for another
// version of the target. It reports whether there were any.
func (j *job) dropUnfit(faults []*diag.Error) (dropped bool) {
	done := map[string]int{} // by file, the offset from which it is changed
	for _, fault := range slices.Backward(faults) {
		if fault.Pos.File == nil || fault.Pos.File == j.mappingFile {
			continue
		}
		name := fault.Pos.File.Base
		if from, changed := done[name]; !slices.Contains(j.Started, name) || changed && fault.Pos.Offset >= from {
			continue
		}
		text := string(j.folder.fresh[name].Data)
		start, end := recordAround(text, fault.Pos.Offset)
		if !strings.HasPrefix(text[start:], "[") { // the keys of the top level must stay
			continue
		}
		j.folder.put(name, text[:start]+lineStart.ReplaceAllString(text[start:end], "# $0")+text[end:])
		j.warn(fault.Pos, "this record does not fit this version of the target, so it is now a comment: %s", fault.Message)
		done[name], dropped = start, true
	}
	return dropped
}

var (
	lineStart = regexp.MustCompile(`(?m)^[^#\n]`)
	header    = regexp.MustCompile(`(?m)^\[`)
)

// recordAround returns the span from the header of the table that holds an offset to the next header.
func recordAround(text string, offset int) (start, end int) {
	for _, span := range header.FindAllStringIndex(text, -1) {
		if span[0] > offset {
			return start, span[0]
		}
		start = span[0]
	}
	return start, len(text)
}
