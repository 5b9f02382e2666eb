package tablegen

// token is the kind of a word or mark of the language.
type token uint8

const (
	tokEOF token = iota
	tokInt
	tokBinary
	tokID
	tokVarName
	tokString
	tokCode
	tokBang

	tokMinus
	tokPlus
	tokLSquare
	tokRSquare
	tokLBrace
	tokRBrace
	tokLParen
	tokRParen
	tokLess
	tokGreater
	tokColon
	tokSemi
	tokComma
	tokDot
	tokEqual
	tokQuestion
	tokPaste
	tokEllipsis

	tokAssert
	tokBit
	tokBits
	tokClass
	tokCodeType
	tokDag
	tokDef
	tokDefm
	tokDefset
	tokDeftype
	tokDefvar
	tokDump
	tokElse
	tokFalse
	tokField
	tokForeach
	tokIf
	tokIn
	tokIntType
	tokLet
	tokList
	tokMulticlass
	tokStringType
	tokThen
	tokTrue
	tokInclude // the parser never sees it

	firstMark    = tokMinus
	firstKeyword = tokAssert
	keywordCount = tokInclude - firstKeyword + 1
)

// spellings holds the text of each mark and keyword, and a description of each other token.
var spellings = [...]string{
	tokEOF: "the end of the file", tokInt: "a number", tokBinary: "a binary number", tokID: "a name",
	tokVarName: "a $name", tokString: "a string", tokCode: "a code block", tokBang: "a !operator",

	tokMinus: "-", tokPlus: "+", tokLSquare: "[", tokRSquare: "]", tokLBrace: "{", tokRBrace: "}",
	tokLParen: "(", tokRParen: ")", tokLess: "<", tokGreater: ">", tokColon: ":", tokSemi: ";",
	tokComma: ",", tokDot: ".", tokEqual: "=", tokQuestion: "?", tokPaste: "#", tokEllipsis: "...",

	tokAssert: "assert", tokBit: "bit", tokBits: "bits", tokClass: "class", tokCodeType: "code",
	tokDag: "dag", tokDef: "def", tokDefm: "defm", tokDefset: "defset", tokDeftype: "deftype",
	tokDefvar: "defvar", tokDump: "dump", tokElse: "else", tokFalse: "false", tokField: "field",
	tokForeach: "foreach", tokIf: "if", tokIn: "in", tokIntType: "int", tokLet: "let", tokList: "list",
	tokMulticlass: "multiclass", tokStringType: "string", tokThen: "then", tokTrue: "true",
	tokInclude: "include",
}

// String names the token for a message.
func (t token) String() string {
	if t < firstMark {
		return spellings[t]
	}
	return "'" + spellings[t] + "'"
}

// sym is an interned name. They are numbered from 1, and the keywords come first.
type sym int32

// symbols interns names, so that they compare and index as small integers.
type symbols struct {
	names []string
	index map[string]sym
}

func newSymbols() *symbols {
	s := &symbols{names: []string{""}, index: make(map[string]sym, 1024)}
	for _, keyword := range spellings[firstKeyword:] {
		s.intern(keyword)
	}
	return s
}

func (s *symbols) intern(name string) sym {
	id := s.index[name]
	if id == 0 {
		id = sym(len(s.names))
		s.names, s.index[name] = append(s.names, name), id
	}
	return id
}
