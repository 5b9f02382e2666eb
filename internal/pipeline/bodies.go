package pipeline

import "strings"

// Bodies returns the name and the instructions of each function, without what selection leaves as it is.
func Bodies(documents ...string) (lines []string) {
	for _, document := range documents {
		inBody := false
		for line := range strings.Lines(document) {
			text := strings.TrimSpace(line)
			switch {
			case strings.HasPrefix(line, "name:"):
				lines = append(lines, strings.TrimSpace(text[len("name:"):])+":")
			case text == "" || strings.HasPrefix(text, "liveins:") || strings.HasPrefix(text, "successors:"):
			case line[0] != ' ':
				inBody = strings.HasPrefix(line, "body:")
			case inBody:
				lines = append(lines, strings.TrimRight(line, " \n"))
			}
		}
	}
	return lines
}
