package handlers

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/hosted"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/views"
)

// Pipelines lists them, and their latest runs.
func (p HostedPages) Pipelines(v Visit) error {
	latest, err := p.runList(v, hosted.Filter{Via: domain.ViaPipeline, Topmost: true})
	if err != nil {
		return err
	}
	return v.show(http.StatusOK, views.Pipelines(latest))
}

// Pipeline shows one, and starts it.
func (p HostedPages) Pipeline(v Visit) error {
	pipeline, err := named(v, domain.NounPipeline, v.Workspace.Pipelines)
	if err != nil {
		return err
	}
	view := func(f views.Form) templ.Component { return views.Pipeline(pipeline, f) }
	return v.edit(editor{etag: workspace.ETagOf(pipeline), view: view, save: func(in *Input) error {
		run, err := p.Runs.StartPipeline(v.ctx(), v.actor(), pipeline.Name, in.seen(), in.text("input", hosted.MaxPrompt))
		if err != nil {
			return err
		}
		return v.redirect(run.Path())
	}})
}

// NewPipeline makes one.
func (p HostedPages) NewPipeline(v Visit) error {
	return p.editPipeline(v, "", stepRows{formValues("kind", views.AgentStep)}.into(url.Values{}), workspace.AsNew)
}

// EditPipeline changes one.
func (p HostedPages) EditPipeline(v Visit) error {
	pipeline, err := named(v, domain.NounPipeline, v.Workspace.Pipelines)
	if err != nil {
		return err
	}
	var rows stepRows
	for _, step := range pipeline.Steps {
		row := formValues("kind", views.AgentStep, "agent", string(step.Agent), "prompt", step.Prompt, "plan", checkbox(step.Plan))
		if step.IsGate() {
			row = url.Values{"kind": {views.GateStep}, "passers": texts(step.Passers)}
		}
		rows = append(rows, row)
	}
	return p.editPipeline(v, pipeline.Name, rows.into(formValues("description", pipeline.Description)), workspace.ETagOf(pipeline))
}

func (p HostedPages) editPipeline(v Visit, name domain.PipelineName, values url.Values, etag workspace.ETag) error {
	view := func(f views.Form) templ.Component { return views.EditPipeline(name, f) }
	return v.edit(editor{values: values, etag: etag, view: view, save: func(in *Input) error {
		if in.Has("add") || in.Has("drop") || in.Has("up") {
			return v.show(http.StatusOK, view(views.Form{Values: takeStepRows(in).rearranged(in).into(in.Values)}))
		}
		pipeline := domain.Pipeline{Name: name, Description: in.text("description", 500), Steps: readSteps(in)}
		if name == "" {
			pipeline.Name = readField(in, "name", workspace.ParseName[domain.PipelineName])
		}
		if in.err != nil {
			return in.err
		}
		if err := p.Workspace.SavePipeline(v.ctx(), v.actor(), in.seen(), pipeline); err != nil {
			return err
		}
		return v.goToDone(views.Saved, views.About("/pipeline", pipeline.Name))
	}})
}

func readSteps(in *Input) (steps []domain.PipelineStep) {
	for i := 0; in.Has(views.Row("kind", i)); i++ {
		step := domain.PipelineStep{Passers: readAll(in, views.Row("passers", i), domain.ParseEmail)}
		if in.Get(views.Row("kind", i)) != views.GateStep {
			step = domain.PipelineStep{
				Agent: readField(in, views.Row("agent", i), workspace.ParseName[domain.AgentName]), Prompt: readPrompt(in, views.Row("prompt", i)), Plan: in.on(views.Row("plan", i)),
			}
		}
		steps = append(steps, step)
	}
	return steps
}

// stepRows are the steps as they stand in the form, each with its own fields.
type stepRows []url.Values

func (rows stepRows) into(values url.Values) url.Values {
	for i, row := range rows {
		for field, value := range row {
			values[views.Row(field, i)] = value
		}
	}
	return values
}

func takeStepRows(in *Input) (rows stepRows) {
	for i := 0; in.Has(views.Row("kind", i)); i++ {
		row := url.Values{}
		for _, field := range []string{"kind", "agent", "prompt", "plan", "passers"} {
			row[field] = in.Values[views.Row(field, i)]
			in.Del(views.Row(field, i))
		}
		rows = append(rows, row)
	}
	return rows
}

func (rows stepRows) rearranged(in *Input) stepRows {
	if at, err := strconv.Atoi(in.Get("up")); err == nil && at > 0 && at < len(rows) {
		rows[at-1], rows[at] = rows[at], rows[at-1]
	}
	if at, err := strconv.Atoi(in.Get("drop")); err == nil && at >= 0 && at < len(rows) {
		return slices.Delete(rows, at, at+1)
	}
	if in.Has("add") {
		return append(rows, formValues("kind", in.Get("add")))
	}
	return rows
}

// RemovePipeline asks, and then removes one.
func (p HostedPages) RemovePipeline(v Visit) error {
	name := domain.PipelineName(v.QueryParam("name"))
	return p.Removals.remove(v, workspace.PipelineRemoval(name), views.Removal{What: "pipeline " + string(name), Section: "/pipelines", Back: views.About("/pipeline", name)}, nil)
}
