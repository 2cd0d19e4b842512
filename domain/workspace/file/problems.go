package file

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/domain"
)

// problems collects what is wrong with a file, so that one run reports all of it.
type problems struct {
	file, text       string
	layers           []layer
	errors, warnings []remark
}

type remark struct {
	line int
	text string
}

func (p *problems) add(line int, format string, args ...any) {
	p.errors = append(p.errors, remark{line, fmt.Sprintf(format, args...)})
}

func (p *problems) warn(line int, format string, args ...any) {
	p.warnings = append(p.warnings, remark{line, "warning: " + fmt.Sprintf(format, args...)})
}

// check adds err, if there is one, and reports whether all was well.
func (p *problems) check(line int, err error) bool {
	if err != nil {
		p.add(line, "%v", err)
	}
	return err == nil
}

var spaceLookalike = regexp.MustCompile(`(?m)(^ *|[:,-])\x{A0}`)

func (p *problems) err() error {
	if len(p.errors) == 0 {
		return nil
	}
	// Text that was copied from a web page looks right, and is not.
	all := slices.Clone(p.errors)
	if at := spaceLookalike.FindStringIndex(p.text); at != nil {
		all = append(
			all,
			remark{
				1 + strings.Count(p.text[:at[0]], "\n"),
				"this line has a no-break space, which YAML does not take for a space",
			},
		)
	}
	return domain.Errorf(domain.CodeInvalid, "%s", strings.Join(p.lines(all), "\n"))
}

func (p *problems) lines(remarks []remark) []string {
	slices.SortStableFunc(remarks, func(a, b remark) int { return a.line - b.line })
	var lines []string
	for _, remark := range slices.Compact(remarks) {
		if remark.line == 0 {
			lines = append(lines, fmt.Sprintf("%s: %s", p.file, remark.text))
		} else {
			name, line := place(p.file, p.layers, remark.line)
			lines = append(lines, fmt.Sprintf("%s:%d: %s", name, line, remark.text))
		}
	}
	return lines
}

// inItsFile is a line's number as its reader sees it.
func (p *problems) inItsFile(line int) int {
	_, line = place(p.file, p.layers, line)
	return line
}
