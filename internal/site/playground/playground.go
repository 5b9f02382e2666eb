// Package playground checks a target and selects some MIR, both given as text. It is the same under the docs
// server and in WebAssembly. It reads no file: a description can reach only the built-in targets, and the
// files that come with the request.
package playground

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing/fstest"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/pipeline"
	"github.com/tblgen/tblgen/internal/tooling"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/targets"
	"github.com/tblgen/tblgen/td"
)

// MaxRequest is the size in bytes of the largest request, as JSON.
const MaxRequest = 1 << 20

// Request is what the user has typed.
type Request struct {
	Rules    string            `json:"rules"`
	MIR      string            `json:"mir"`
	Features string            `json:"features"`
	Fast     bool              `json:"fast"`
	Files    map[string]string `json:"files"` // of a target that the rules extend, by path
}

// Response is what comes of a request.
type Response struct {
	Failed      bool   `json:"failed"`
	Messages    string `json:"messages"` // errors and warnings
	Selected    string `json:"selected"`
	Explanation string `json:"explanation"`
}

// Answer is Run for JSON.
func Answer(request []byte) []byte {
	var r Request
	var response Response
	if len(request) > MaxRequest {
		response.fail(fmt.Errorf("the rules and the MIR can have at most %d KiB together", MaxRequest>>10))
	} else if err := json.Unmarshal(request, &r); err != nil {
		response.fail(fmt.Errorf("the request is not valid: %w", err))
	} else {
		response = Run(r)
	}
	text, _ := json.Marshal(response) // strings and booleans always can be
	return text
}

func (r *Response) fail(err error) {
	r.Failed, r.Messages = true, strings.TrimPrefix(r.Messages+"\n"+err.Error(), "\n")
}

// Run checks the rules and, if they have no error, selects the MIR.
func Run(r Request) (out Response) {
	files := fstest.MapFS{td.RootFile: {Data: []byte(r.Rules)}}
	for name, text := range r.Files {
		if fs.ValidPath(name) && strings.Contains(name, "/") {
			files[name] = &fstest.MapFile{Data: []byte(text)}
		}
	}
	t, _ := td.LoadFS(files, ".", targets.Sources) // Check reports its faults
	p, err := selector.Check(t)
	found := tooling.Findings(p, err)
	if out.Messages = found.Error(); p == nil {
		out.Failed = true
	} else if strings.TrimSpace(r.MIR) != "" {
		if err := out.selectAll(p, r); err != nil {
			out.fail(err)
		}
	}
	return out
}

func (r *Response) selectAll(p *selector.Program, request Request) error {
	o, m := pipeline.Options{Features: request.Features}, p.Target().Machine()
	if request.Fast {
		o.Mode = globalisel.Fast
	}
	file, err := mirtext.Parse("input.mir", request.MIR)
	if err = cmp.Or(err, m.Apply(new(mir.FeatureSet), o.Features)); err != nil {
		return err
	}
	x := tooling.Of(p).NewExplainer(o.Mode)
	var editor mirtext.Editor
	var f mir.Function
	var errs []error
	var selected, explained []string
	for n := range file.Len() {
		skip, err := o.Read(&editor, file, n, m, &f)
		if skip || err != nil {
			errs = append(errs, err)
			continue
		}
		text, err := x.Explain(file, &f)
		if explained, errs = append(explained, text), append(errs, file.Locate(err)); err == nil {
			selected = append(selected, strings.Join(pipeline.Bodies(string(editor.Append(nil, &f))), "\n"))
		}
	}
	r.Selected, r.Explanation = strings.Join(selected, "\n\n"), strings.Join(explained, "\n")
	if len(explained) == 0 && errors.Join(errs...) == nil {
		return diag.Errorf(diag.NewText("input.mir", request.MIR).Pos, "there is no function to select")
	}
	return errors.Join(errs...)
}
