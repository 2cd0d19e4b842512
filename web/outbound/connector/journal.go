package connector

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/web/outbound"
)

const journalLines = 200

// journal is a connector's log. It is in memory only, since a server may print anything, at any rate.
type journal struct {
	mu    sync.Mutex
	lines []domain.LogLine
}

func (j *journal) add(line domain.LogLine) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.lines = append(j.lines[max(0, len(j.lines)+1-journalLines):], line)
}

func (j *journal) latest() []domain.LogLine {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.lines)
}

// lastWords is the end of what the server has said since a time, to go after the cause of its end.
func (j *journal) lastWords(since time.Time) string {
	var said []string
	for _, line := range j.latest() {
		if !line.Ours && line.Person == "" && !line.At.Before(since) {
			said = append(said, line.Text)
		}
	}
	if len(said) == 0 {
		return ""
	}
	return fmt.Sprintf("; its last words: %.2000s", strings.Join(said[max(0, len(said)-10):], "\n"))
}

var colours = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`)

func (l *link) write(text string, ours bool) {
	// It is cut only once its secrets are out, or half of one could be left.
	text = strings.TrimRight(colours.ReplaceAllString(text[:min(len(text), 64<<10)], ""), " \t\r\n")
	if text != "" {
		l.journal.add(
			domain.LogLine{
				At:     time.Now(),
				Person: l.person,
				Ours:   ours,
				Text:   domain.Storable(fmt.Sprintf("%.2000s", l.scrub(text))),
			},
		)
	}
}

func (l *link) note(text string) { l.write(text, true) }

func (l *link) noteEnd(what string, why error) {
	if l.ctx.Err() == nil {
		l.note(strings.TrimSpace(fmt.Sprintf("%s: %s.%s %s", what, inOurWords(why), quoted(why), outbound.Detail(why))))
	}
}
