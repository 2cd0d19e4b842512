package workspace

import (
	"fmt"
	"slices"
	"strings"

	"github.com/countersign/countersign/domain"
)

// problems collects what is wrong with a file, so that one run reports all of it.
type problems struct {
	file             string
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

func (p *problems) err() error {
	if len(p.errors) == 0 {
		return nil
	}
	return domain.Errorf(domain.CodeInvalid, "%s", strings.Join(p.lines(p.errors), "\n"))
}

func (p *problems) lines(remarks []remark) []string {
	slices.SortStableFunc(remarks, func(a, b remark) int { return a.line - b.line })
	var lines []string
	for _, remark := range slices.Compact(remarks) {
		if remark.line == 0 {
			lines = append(lines, fmt.Sprintf("%s: %s", p.file, remark.text))
		} else {
			lines = append(lines, fmt.Sprintf("%s:%d: %s", p.file, remark.line, remark.text))
		}
	}
	return lines
}
