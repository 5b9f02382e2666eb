package diag

import (
	"fmt"
	"slices"
	"strings"
)

// And joins words as "a, b and c", with the given word before the last.
func And(words []string, conjunction string) string {
	if n := len(words) - 1; n > 0 {
		return strings.Join(words[:n], ", ") + " " + conjunction + " " + words[n]
	}
	return strings.Join(words, "")
}

// Count returns a number with a noun, as in "1 rule" and "2 rules".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Runs writes ascending numbers as "1 to 8, 16".
func Runs(numbers []int) string {
	var words []string
	for numbers = slices.Compact(numbers); len(numbers) > 0; {
		n := 1
		for n < len(numbers) && numbers[n] == numbers[0]+n {
			n++
		}
		word := fmt.Sprint(numbers[0])
		if n > 1 {
			word += fmt.Sprint(" to ", numbers[n-1])
		}
		words, numbers = append(words, word), numbers[n:]
	}
	return strings.Join(words, ", ")
}

// Shorten returns up to so many characters of a text, and "…" for any more.
func Shorten(text string, limit int) string {
	n := 0
	for at := range text {
		if n++; n > limit {
			return text[:at] + "…"
		}
	}
	return text
}
