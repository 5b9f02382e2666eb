package codegen

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// unit is a module with its pieces, checked and shared out among sections. Objects and assembly text are both written
// from it, so they agree, and refuse the same things.
type unit struct {
	format   Format
	pieces   []*Piece
	items    []item // by GlobalID; after the module's come pool constants, jump tables and the like
	named    map[string]mir.GlobalID
	pooled   map[poolConstant]mir.GlobalID
	sections []*unitSection
	byName   map[[2]string]*unitSection // by name and group
}

// item is a global with its place.
type item struct {
	*mir.Global
	same    mir.GlobalID // itself, or the global of the same name that stands for it
	base    mir.GlobalID // what an alias finally names; otherwise itself
	section *unitSection // nil if it is undefined or common
	offset  int64
	align   int64
	piece   *Piece       // a procedure's code, or whose jump tables or label it is
	tables  mir.GlobalID // a procedure's jump tables
	used    bool
}

func globalError(g *mir.Global, format string, args ...any) *mir.Error {
	return &mir.Error{Pos: g.Pos, Message: describeGlobal(g) + " " + fmt.Sprintf(format, args...)}
}

func describeGlobal(g *mir.Global) string {
	switch {
	case g.Name == "":
		return "a global without a name"
	case isPlainName(strings.TrimPrefix(g.Name, ".")):
		return "@" + g.Name
	}
	return "@" + strconv.Quote(g.Name)
}

func newUnit(e Encoder, m *mir.Module, pieces []*Piece, printed bool) (*unit, error) {
	u := &unit{
		pieces: pieces, items: make([]item, max(1, len(m.Globals))), named: make(map[string]mir.GlobalID, len(m.Globals)),
		pooled: map[poolConstant]mir.GlobalID{}, byName: map[[2]string]*unitSection{},
	}
	for i := 1; i < len(m.Globals); i++ {
		u.items[i] = item{Global: &m.Globals[i], same: mir.GlobalID(i), base: mir.GlobalID(i)}
	}
	var features mir.FeatureSet
	for _, p := range pieces {
		if p == nil || p.printed != printed || int(p.global) >= len(m.Globals) || u.items[p.global].piece != nil {
			return nil, errors.New("the pieces must be those of this module's functions, once each, and all code or all text")
		}
		u.items[p.global].piece = p
		for i := range features {
			features[i] |= p.features[i]
		}
	}
	if len(pieces) == 0 {
		u.format = e.Format(nil)
	} else {
		u.format = e.Format(&features)
	}
	if err := u.nameGlobals(); err != nil {
		return nil, err
	}
	if err := errors.Join(u.addInitializers(".init_array", m.Constructors), u.addInitializers(".fini_array", m.Destructors)); err != nil {
		return nil, err
	}
	for _, p := range pieces {
		if err := u.addPiece(p); err != nil {
			return nil, err
		}
	}
	for _, step := range []func(mir.GlobalID) error{u.placeVariable, u.placeAlias, u.checkFixups, u.checkDefined} {
		for id := 1; id < len(u.items); id++ {
			if err := step(mir.GlobalID(id)); err != nil {
				return nil, err
			}
		}
	}
	return u, nil
}

func isPrivate(g *mir.Global) bool { return g.Linkage == mir.Private || g.Kind == mir.Label }

func isLocal(g *mir.Global) bool { return g.Linkage == mir.Internal || isPrivate(g) }

// isDefined reports whether the module has a global. One that is only a name for another always counts.
func isDefined(g *mir.Global) bool {
	return g.Defined || g.Kind != mir.Variable && g.Kind != mir.Procedure
}

// hasOwnBody reports whether code may take the address of a procedure without asking the linker, which would refuse in
// a shared object, since it takes it that another definition may be used.
func hasOwnBody(g *mir.Global) bool {
	return g.Kind == mir.Procedure && g.Defined && g.Linkage == mir.External && g.Visibility == mir.Visible &&
		g.Flags&mir.DSOLocal != 0 && g.Group == ""
}

// nameGlobals lets one global stand for all that have its name, as several do after `asm("name")` in C.
func (u *unit) nameGlobals() error {
	for id := 1; id < len(u.items); id++ {
		g := u.items[id].Global
		switch other := u.named[g.Name]; {
		case strings.Contains(g.Name, "\x00") && !isPrivate(g), strings.Contains(g.Section, "\x00"), strings.Contains(g.Group, "\x00"):
			return globalError(g, "has a zero byte in its name, or in that of its section or group")
		case isPrivate(g):
		case g.Name == "":
			return globalError(g, "must be private")
		case other != 0 && isDefined(g) && isDefined(u.items[other].Global):
			return globalError(g, "is defined twice")
		case other == 0, isDefined(g), !isDefined(u.items[other].Global) && g.Linkage != mir.Weak:
			u.named[g.Name] = mir.GlobalID(id)
		}
	}
	for id := 1; id < len(u.items); id++ {
		if it := &u.items[id]; !isPrivate(it.Global) {
			it.same = u.named[it.Name]
		}
	}
	return nil
}

func (u *unit) add(g mir.Global) mir.GlobalID {
	id := mir.GlobalID(len(u.items))
	u.items = append(u.items, item{Global: &g, same: id, base: id})
	return id
}

func (u *unit) has(id mir.GlobalID) bool { return id != 0 && int(id) < len(u.items) }

// use notes that a global is referred to, and returns what stands for it.
func (u *unit) use(id mir.GlobalID) mir.GlobalID {
	id = u.items[id].same
	u.items[id].used = true
	return id
}

func (u *unit) addInitializers(section string, all []mir.Initializer) error {
	const last = 65535
	for _, in := range all {
		if !u.has(in.Procedure) {
			return errors.New("a constructor or destructor is not in the module")
		}
		g := u.items[in.Procedure].Global
		if in.Priority < 0 || in.Priority > last {
			return globalError(g, "has the priority %d, which is not between 0 and %d", in.Priority, last)
		}
		name := section
		if in.Priority != last {
			name = fmt.Sprintf("%s.%05d", section, in.Priority)
		}
		u.add(mir.Global{
			Linkage: mir.Private, Defined: true, Section: name, Align: 8, Size: 8, Pos: g.Pos,
			Fixups: []mir.Fixup{{Bytes: 8, To: in.Procedure}},
		})
	}
	return nil
}

// addPiece places a function, and makes globals of what it brings along.
func (u *unit) addPiece(p *Piece) error {
	g, size := u.items[p.global].Global, int64(len(p.code))
	if !g.Defined {
		return globalError(g, "has code, but is not marked as defined")
	}
	if p.printed {
		size = 0
	}
	if err := u.place(p.global, size, p.align); err != nil {
		return err
	}
	for _, name := range p.externs {
		if u.named[name] == 0 {
			u.named[name] = u.add(mir.Global{Name: name, Kind: mir.Procedure, Pos: g.Pos})
		}
		u.use(u.named[name])
	}
	for _, c := range p.pool {
		if c != "" && u.pooled[c] == 0 {
			u.pooled[c] = u.add(mir.Global{
				Linkage: mir.Private, Defined: true, Constant: true, Mergeable: true, Align: len(c), Size: int64(len(c)), Data: []byte(c), Pos: g.Pos,
			})
		}
	}
	if slices.ContainsFunc(p.links, func(l link) bool { return l.kind == toTables }) {
		id := u.add(mir.Global{Linkage: mir.Private, Defined: true, Constant: true, Group: g.Group, Align: 4, Size: int64(4 * len(p.entries)), Pos: g.Pos})
		u.items[id].piece, u.items[p.global].tables = p, id
	}
	for i := range p.links {
		if l := &p.links[i]; l.kind <= toCallee {
			u.use(mir.GlobalID(l.index))
		}
	}
	for _, l := range p.labels {
		if !u.has(l.global) || u.items[l.global].Kind != mir.Label {
			return globalError(g, "places a label that is not in the module")
		}
		it, function := &u.items[l.global], &u.items[p.global]
		it.piece, it.section, it.offset = p, function.section, function.offset+int64(l.offset)
	}
	return nil
}

// placeAlias gives a global that names a place in another that place, and likewise all those between the two.
func (u *unit) placeAlias(id mir.GlobalID) error {
	var chain []mir.GlobalID
	for u.items[id].section == nil && u.items[id].Kind != mir.Variable && u.items[id].Kind != mir.Procedure {
		if it := &u.items[id]; !u.has(it.Target) || len(chain) >= len(u.items) {
			return globalError(it.Global, "is an alias of nothing, or of itself")
		}
		chain, id = append(chain, id), u.items[u.items[id].Target].same
	}
	for _, alias := range slices.Backward(chain) {
		it, target := &u.items[alias], &u.items[id]
		if target.section == nil {
			return globalError(it.Global, "needs a definition of %s in this module, and not a common one", describeGlobal(target.Global))
		}
		if it.section, it.offset = target.section, target.offset+it.Offset; it.Kind == mir.Alias {
			it.base = target.base
		}
		id = alias
	}
	return nil
}

func (u *unit) checkDefined(id mir.GlobalID) error {
	switch it := &u.items[id]; {
	case it.Kind == mir.Procedure && it.Defined && it.piece == nil:
		return globalError(it.Global, "is defined, but has no code")
	case it.used && isLocal(it.Global) && !isDefined(it.Global):
		return globalError(it.Global, "is not defined, and no other object can define it")
	}
	return nil
}
