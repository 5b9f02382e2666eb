package importer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/tooling"
	"github.com/tblgen/tblgen/td"
)

// maxRounds bounds how often the target is checked. Leaving one thing out can show a fault in what used it, so there are a few.
const maxRounds = 12

// refusal is a generated piece that the checker does not take.
type refusal struct {
	*piece
	fault *diag.Error
}

// check lays out the target and checks it, and leaves out what is refused until it passes. A fault in what the author wrote ends it.
func (j *job) check() error {
	for round := 1; ; round++ {
		j.layOut()
		t, err := j.load()
		if err != nil {
			return err
		}
		if err = tooling.Validate(t); err == nil {
			j.warnOfUselessEntries()
			return nil
		}
		refused, own := j.sortFaults(diag.Flatten(err))
		if dropped := j.dropUnfit(own); dropped && round < maxRounds {
			continue
		}
		if err := j.blameMapping(t, refused); err != nil {
			return err
		}
		if len(own) > 0 || !j.leaveOut(refused) || round >= maxRounds {
			return j.failure(refused, own)
		}
	}
}

// load reads the target as it will be, with the mapping's own text in the place of the fragments that are written from it.
func (j *job) load() (*td.Target, error) {
	t, err := td.LoadFS(j.folder, ".", j.Builtin)
	var faults diag.List
	if !slices.ContainsFunc(model.Of(t).Files, func(f model.File) bool { return f.Name == importedTop }) {
		if len(model.Of(t).Files) > 1 && err != nil && model.Of(t).Faults.Lost("*") { // it may be the fault that hides the key
			j.relocate(t)
			return nil, err
		}
		return nil, diag.Errorf(j.folder.at(td.RootFile), "this target is no imported one, so nothing was written; give another folder, or add extends = %q", importedTop)
	}
	j.relocate(t)
	for _, c := range j.complexPatterns() {
		j.adoptComplex(c, t, &faults)
	}
	return t, faults.Err()
}

// relocate names the files of a target as the author would.
func (j *job) relocate(t *td.Target) {
	for _, f := range model.Of(t).Files[1:] {
		if !f.Builtin {
			f.Base, f.Name = f.Name, j.folder.path(f.Name)
		}
	}
}

// sortFaults tells the errors in generated files from those in the author's.
func (j *job) sortFaults(faults []*diag.Error) (refused []refusal, own []*diag.Error) {
	for _, fault := range faults {
		switch {
		case fault.Warning != "":
		case fault.Pos.File != nil && fault.Pos.File != j.mappingFile && j.files[fault.Pos.File.Base] != nil:
			refused = append(refused, refusal{j.files[fault.Pos.File.Base].at(fault.Pos.Offset), fault})
		default:
			own = append(own, fault)
		}
	}
	return refused, own
}

// leaveOut reports whether there was anything to leave out.
func (j *job) leaveOut(refused []refusal) (changed bool) {
	done := map[*piece]bool{}
	for _, r := range refused {
		if r.name == "" || done[r.piece] {
			continue
		}
		message := j.withoutFolder(r.fault.Message)
		if done[r.piece] = true; j.rules.Refuse(r.name, message) {
			changed = true
		} else if r.instruction != nil {
			r.instruction.LeftOut, changed = "the checker refuses it: "+message, true
		}
	}
	return changed
}

// withoutFolder returns a message with its positions given from the folder.
func (j *job) withoutFolder(message string) string {
	if prefix := strings.TrimSuffix(j.folder.path("x"), "x"); prefix != "" {
		return strings.ReplaceAll(message, " "+prefix, " ")
	}
	return message
}

// failure returns the author's faults if there are any, since others may follow from them.
func (j *job) failure(refused []refusal, own []*diag.Error) error {
	var faults diag.List
	for _, fault := range own {
		faults.Add(fault)
	}
	for _, r := range refused {
		if len(own) == 0 {
			faults.Add(r.fault.Note(fmt.Sprintf("this is in what the import would write; see whether %s or a file of yours causes it", j.mappingFile.Name)))
		}
	}
	return &faults
}
