package site

import (
	"html"
	"html/template"
	"strings"
	"sync"

	"github.com/alecthomas/chroma/v2"
)

// The lexers are defined here because patterns and MIR need their own, and because chroma's package of lexers
// reads hundreds of definitions as a program starts, which every command would pay for.

func lexer(name string, rules ...chroma.Rule) chroma.Lexer {
	return chroma.MustNewLexer(&chroma.Config{Name: name}, func() chroma.Rules {
		inString := func(end string, escapes ...chroma.Rule) []chroma.Rule {
			return append(escapes,
				chroma.Rule{Pattern: end, Type: chroma.String, Mutator: chroma.Pop(1)},
				rule(`\$\w+`, chroma.NameVariable), rule(`\{[\w.:+*/-]+\}`, chroma.StringInterpol), rule(`[^"'\\${]+|[\s\S]`, chroma.String))
		}
		escape := rule(`\\[\s\S]`, chroma.String)
		return chroma.Rules{
			"root": append(rules, rule(`\w+|\s+|[\s\S]`, chroma.Text)),
			`"""`:  inString(`"""`, escape), `'''`: inString(`'''`), `"`: inString(`"`, escape), `'`: inString(`'`),
		}
	})
}

func rule(pattern string, token chroma.TokenType) chroma.Rule {
	return chroma.Rule{Pattern: pattern, Type: token}
}

func opens(mark string) chroma.Rule {
	return chroma.Rule{Pattern: mark, Type: chroma.String, Mutator: chroma.Push(mark)}
}

func keywords(words string) chroma.Rule {
	return rule(`\b(?:`+strings.ReplaceAll(words, " ", "|")+`)\b`, chroma.Keyword)
}

var lexers = sync.OnceValue(func() map[string]chroma.Lexer {
	number, hash, slashes := rule(`-?\b\d\w*`, chroma.Number), rule(`#.*`, chroma.Comment), rule(`//.*`, chroma.Comment)
	mir := lexer("mir", rule(`[#;].*`, chroma.Comment), rule(`[%$][\w.]+`, chroma.NameVariable), rule(`\b[A-Z]\w+`, chroma.Keyword),
		rule(`^\w+(?=:)`, chroma.NameAttribute), number)
	return map[string]chroma.Lexer{
		"toml": lexer("toml", hash, opens(`"""`), opens(`'''`), opens(`"`), opens(`'`), rule(`^\[\[?[\w.]+\]\]?`, chroma.Keyword),
			rule(`[\w.-]+(?= *=)`, chroma.NameAttribute), rule(`\b(?:true|false)\b`, chroma.Number), number),
		"yaml":     mir,
		"tablegen": lexer("tablegen", slashes, opens(`"`), keywords("def defm class multiclass let in foreach"), rule(`\$\w+`, chroma.NameVariable), number),
		"go":       lexer("go", slashes, opens(`"`), keywords("package import func if else for range return var nil"), number),
		"sh":       lexer("sh", rule(`(?<=^|\s)#.*`, chroma.Comment), rule(`'[^']*'|"[^"]*"`, chroma.String), rule(`\$\w+`, chroma.NameVariable)),
		"console":  lexer("console", rule(`^\$ .*`, chroma.GenericPrompt), rule(`.+`, chroma.GenericOutput)),
	}
})

// highlight returns the lines of a text, escaped, with a span for each token that has a colour.
func highlight(language, text string) []template.HTML {
	text = strings.TrimSuffix(text, "\n")
	tokens := []chroma.Token{{Type: chroma.Text, Value: text}}
	if l := lexers()[language]; l != nil {
		if all, err := chroma.Tokenise(chroma.Coalesce(l), &chroma.TokeniseOptions{State: "root"}, text); err == nil {
			tokens = all
		}
	}
	var lines []template.HTML
	var line strings.Builder
	for _, t := range tokens {
		for i, piece := range strings.Split(t.Value, "\n") {
			if i > 0 {
				lines = append(lines, template.HTML(line.String()))
				line.Reset()
			}
			if class := chroma.StandardTypes[t.Type]; class != "" && piece != "" {
				line.WriteString(`<span class="` + class + `">` + html.EscapeString(piece) + `</span>`)
			} else {
				line.WriteString(html.EscapeString(piece))
			}
		}
	}
	return append(lines, template.HTML(line.String()))
}
