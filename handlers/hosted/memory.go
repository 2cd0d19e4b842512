package hosted

import (
	"fmt"
	"net/http"
	"strconv"

	"github.com/countersign/countersign/handlers/page"
	"github.com/countersign/countersign/views/confirm"
	views "github.com/countersign/countersign/views/hosted"
	"github.com/countersign/countersign/views/ui"
)

// Memory lists what agents keep for the visitor.
func (p Pages) Memory(v page.Visit) error {
	memories, err := p.Runs.Memories(v.Ctx(), v.Actor())
	if err != nil {
		return err
	}
	return v.Show(http.StatusOK, views.Memory(memories))
}

// Forget deletes some of it.
func (p Pages) Forget(v page.Visit) error {
	in := &page.Input{Values: v.Request().PostForm}
	ids := page.ReadAll(in, "id", func(text string) (int64, error) { return strconv.ParseInt(text, 10, 64) })
	if in.Err != nil {
		return in.Err
	}
	if err := p.Runs.Forget(v.Ctx(), v.Actor(), ids); err != nil {
		return err
	}
	return v.GoToDone(ui.Removed, "/memory")
}

// RemoveMemories asks, and then deletes one, or all up to the newest that was listed.
func (p Pages) RemoveMemories(v page.Visit) error {
	memories, err := p.Runs.Memories(v.Ctx(), v.Actor())
	if err != nil {
		return err
	}
	through, _ := strconv.ParseInt(v.QueryParam("through"), 10, 64) // none is none
	question := confirm.Question{
		Title:   "Remove this memory?",
		Text:    "It has been removed already.",
		Button:  "Remove for good",
		Section: "/memory",
		Back:    "/memory",
	}
	var ids []int64
	for _, memory := range memories {
		if memory.ID <= through || strconv.FormatInt(memory.ID, 10) == v.QueryParam("id") {
			ids = append(ids, memory.ID)
			question.Text = fmt.Sprintf("%s will no longer know this in its later runs: %s", memory.Agent, memory.Fact)
		}
	}
	if len(ids) > 1 {
		question.Title = fmt.Sprintf("Remove these %d memories?", len(ids))
		question.Text = "Your agents will know none of them in their later runs."
	}
	return v.Confirm(question, func() error { return p.Runs.Forget(v.Ctx(), v.Actor(), ids) })
}
