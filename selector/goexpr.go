package selector

import (
	"bytes"
	"strings"
)

// This file lays out the Go of package typed as gofmt does, which would take a hundred times as long. In that Go, every
// binary operation is in parentheses of its own, and a function literal is a return, with at most an "if" before it.

// longestLiteral is the most bytes that gofmt lets the signature and the body of a function have on one line.
const longestLiteral = 100

// appendFunction appends a function literal, on a line with the given indent.
func appendFunction(b []byte, signature, body string, indent int) []byte {
	newLine := func(indent int) { b = append(append(b, '\n'), strings.Repeat("\t", indent)...) }
	b = append(append(b, signature...), " {"...)
	start := len(b)
	newLine(indent + 1)
	first := len(b)
	if rest, ok := strings.CutPrefix(body, "if "); ok {
		open := outermost(rest, " { return ")
		end := open + 3 + outermost(rest[open+3:], " }; ")
		cond := rest[:open]
		if cond[0] == '(' {
			cond = cond[1 : len(cond)-1]
		}
		b = append(appendExpr(append(b, "if "...), cond, 1, indent+1), " {"...)
		newLine(indent + 2)
		b = appendReturn(b, rest[open+3:end], indent+2)
		newLine(indent + 1)
		b = append(b, '}')
		newLine(indent + 1)
		body = rest[end+4:]
	}
	b = appendReturn(b, body, indent+1)
	if len(signature)+len(b)-first <= longestLiteral && bytes.IndexByte(b[first:], '\n') < 0 {
		return append(append(append(b[:start], ' '), b[first:]...), " }"...)
	}
	newLine(indent)
	return append(b, '}')
}

func appendReturn(b []byte, statement string, indent int) []byte {
	return appendExpr(append(b, "return "...), strings.TrimPrefix(statement, "return "), 1, indent)
}

// appendExpr appends an expression. Its depth rises inside operands and lists of arguments, and from 2 on, arithmetic has no blanks.
func appendExpr(b []byte, s string, depth, indent int) []byte {
	end := operandEnd(s)
	if end == len(s) {
		return appendOperand(b, s, depth, indent)
	}
	op, right, _ := strings.Cut(s[end+1:], " ")
	b = appendOperand(b, s[:end], depth+1, indent)
	if depth == 1 || op == "==" || op == "<" || op == "<=" || op == "&&" || op == "||" {
		op = s[end:][:len(op)+2]
	}
	return appendOperand(append(b, op...), right, depth+1, indent)
}

func appendOperand(b []byte, s string, depth, indent int) []byte {
	open := strings.IndexByte(s, '(')
	if open < 0 {
		return append(b, s...)
	} else if head := s[:open]; strings.TrimLeft(head, "!-^") == "func" {
		brace, end := strings.Index(s, " { "), strings.LastIndex(s, " }")
		return append(appendFunction(append(b, head[:open-4]...), s[open-4:brace], s[brace+3:end], indent), s[end+2:]...)
	}
	end := strings.LastIndexByte(s, ')')
	inner, comma := s[open+1:end], outermost(s[open+1:end], ", ")
	if strings.TrimLeft(s[:open], "!-^") == "" {
		depth = max(1, depth-1)
	} else if comma < len(inner) {
		depth++
	}
	for b = append(b, s[:open+1]...); comma < len(inner); comma = outermost(inner, ", ") {
		b, inner = append(appendExpr(b, inner[:comma], depth, indent), ", "...), inner[comma+2:]
	}
	return append(appendExpr(b, inner, depth, indent), s[end:]...)
}

// operandEnd returns the length of the first operand of an expression.
func operandEnd(s string) (end int) {
	for {
		if end += outermost(s[end:], " "); end == len(s) || strings.IndexByte("+-*/&|^<>=", s[end+1]) >= 0 {
			return end
		}
		end++ // in the signature of a function
	}
}

// outermost returns where some text first is outside all brackets, or else the length of s.
func outermost(s, text string) int {
	depth := 0
	for i := range len(s) {
		switch c := s[i]; {
		case c == '(' || c == '{':
			depth++
		case c == ')' || c == '}':
			depth--
		case depth == 0 && c == text[0] && strings.HasPrefix(s[i:], text):
			return i
		}
	}
	return len(s)
}
