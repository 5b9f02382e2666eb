package llvmir

import "strings"

// skipOperand goes on to the next comma or closing bracket that is inside no other bracket.
func (s *scanner) skipOperand() { s.skipBrackets(false) }

// skipGroup goes past the brackets that open here.
func (s *scanner) skipGroup() {
	if !strings.Contains("([{", string(rune(s.ch))) {
		s.expected("an opening bracket")
	}
	s.skipBrackets(true)
}

func (s *scanner) skipBrackets(group bool) {
	depth, text := 0, s.text
	for i := s.at; i < len(text); i++ {
		if classes[text[i]]&delimiter == 0 {
			continue
		}
		switch text[i] {
		case '"':
			i = s.stringEnd(i) - 1
		case ';':
			i = s.lineEnd(i)
		case '(', '[', '{', '<':
			depth++
		default:
			if depth == 0 {
				s.moveTo(i)
				return
			}
			if text[i] == ',' {
				continue
			}
			if depth--; depth == 0 && group {
				s.moveTo(i + 1)
				return
			}
		}
	}
	s.failf(s.at, "what starts here has no end")
}

// skipRecord goes past a node of metadata or a debug record. Most of a file with debug information is these, and
// LLVM gives each a line, so one that ends its line with its closing bracket is not looked into.
func (s *scanner) skipRecord() {
	s.moveTo(s.span(s.at+1, nameChar))
	end := s.lineEnd(s.at)
	line := strings.TrimSuffix(s.text[s.at:end], "\r")
	if s.ch == '(' && strings.HasSuffix(line, ")") || s.ch == '{' && strings.HasSuffix(line, "}") {
		s.moveTo(end)
	} else {
		s.skipGroup()
	}
}

// bodyEnd returns the offset of the brace that closes a function's body, which starts at i, or -1. It looks only
// at the lines that hold a brace.
func (s *scanner) bodyEnd(i int) int {
	text, depth, closing := s.text, 1, -1
	for i < len(text) {
		if closing < i {
			n := strings.IndexByte(text[i:], '}')
			if n < 0 {
				break
			}
			closing = i + n
		}
		brace := closing
		if n := strings.IndexByte(text[i:closing], '{'); n >= 0 {
			brace = i + n
		}
		for i += strings.LastIndexByte(text[i:brace], '\n') + 1; i < len(text) && text[i] != '\n'; i++ {
			switch text[i] {
			case '"':
				i = s.stringEnd(i) - 1
			case ';':
				i = s.lineEnd(i) - 1
			case '{':
				depth++
			case '}':
				if depth--; depth == 0 {
					return i
				}
			}
		}
	}
	return -1
}
