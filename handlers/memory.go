package handlers

import (
	"fmt"
	"net/http"
	"strconv"

	"github.com/countersign/countersign/views"
)

// Memory lists what agents keep for the visitor.
func (p HostedPages) Memory(v Visit) error {
	memories, err := p.Runs.Memories(v.ctx(), v.actor())
	if err != nil {
		return err
	}
	return v.show(http.StatusOK, views.Memory(memories))
}

// Forget deletes some of it.
func (p HostedPages) Forget(v Visit) error {
	in := &Input{Values: v.Request().PostForm}
	ids := readAll(in, "id", func(text string) (int64, error) { return strconv.ParseInt(text, 10, 64) })
	if in.err != nil {
		return in.err
	}
	if err := p.Runs.Forget(v.ctx(), v.actor(), ids); err != nil {
		return err
	}
	return v.goToDone(views.Removed, "/memory")
}

// RemoveMemories asks, and then deletes one, or all up to the newest that was listed.
func (p HostedPages) RemoveMemories(v Visit) error {
	memories, err := p.Runs.Memories(v.ctx(), v.actor())
	if err != nil {
		return err
	}
	through, _ := strconv.ParseInt(v.QueryParam("through"), 10, 64) // none is none
	question := views.Question{Title: "Remove this memory?", Text: "It has been removed already.", Button: "Remove for good", Section: "/memory", Back: "/memory"}
	var ids []int64
	for _, memory := range memories {
		if memory.ID <= through || strconv.FormatInt(memory.ID, 10) == v.QueryParam("id") {
			ids, question.Text = append(ids, memory.ID), fmt.Sprintf("%s will no longer know this in its later runs: %s", memory.Agent, memory.Fact)
		}
	}
	if len(ids) > 1 {
		question.Title, question.Text = fmt.Sprintf("Remove these %d memories?", len(ids)), "Your agents will know none of them in their later runs."
	}
	return v.confirm(question, func() error { return p.Runs.Forget(v.ctx(), v.actor(), ids) })
}
