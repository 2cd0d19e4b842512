package hosted

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/hosted"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/handlers/page"
	"github.com/countersign/countersign/views/confirm"
	views "github.com/countersign/countersign/views/hosted"
	"github.com/countersign/countersign/views/ui"
)

// Pipelines lists them, and their latest runs.
func (p Pages) Pipelines(v page.Visit) error {
	latest, err := p.runList(v, hosted.Filter{Via: domain.ViaPipeline, Topmost: true})
	if err != nil {
		return err
	}
	return v.Show(http.StatusOK, views.Pipelines(latest))
}

// Pipeline shows one, and starts it.
func (p Pages) Pipeline(v page.Visit) error {
	pipeline, err := page.Named(v, domain.NounPipeline, v.Workspace.Pipelines)
	if err != nil {
		return err
	}
	view := func(f ui.Form) templ.Component { return views.Pipeline(pipeline, f) }
	return v.Edit(page.Editor{
		ETag: workspace.ETagOf(pipeline),
		View: view,
		Save: func(in *page.Input) error {
			run, err := p.Runs.StartPipeline(
				v.Ctx(), v.Actor(), pipeline.Name, in.Seen(), in.Text("input", domain.MaxPrompt),
			)
			if err != nil {
				return err
			}
			return v.GoTo(run.Path())
		},
	})
}

// NewPipeline makes one.
func (p Pages) NewPipeline(v page.Visit) error {
	return p.editPipeline(v, "", stepRows{page.FormValues("kind", views.AgentStep)}.into(url.Values{}), workspace.AsNew)
}

// EditPipeline changes one.
func (p Pages) EditPipeline(v page.Visit) error {
	pipeline, err := page.Named(v, domain.NounPipeline, v.Workspace.Pipelines)
	if err != nil {
		return err
	}
	var rows stepRows
	for _, step := range pipeline.Steps {
		row := page.FormValues(
			"kind",
			views.AgentStep,
			"agent",
			string(step.Agent),
			"prompt",
			step.Prompt,
			"plan",
			page.Checkbox(step.Plan),
		)
		if step.IsGate() {
			row = url.Values{"kind": {views.GateStep}, "passers": page.Texts(step.Passers)}
		}
		rows = append(rows, row)
	}
	return p.editPipeline(
		v,
		pipeline.Name,
		rows.into(page.FormValues("description", pipeline.Description)),
		workspace.ETagOf(pipeline),
	)
}

func (p Pages) editPipeline(v page.Visit, name domain.PipelineName, values url.Values, etag workspace.ETag) error {
	view := func(f ui.Form) templ.Component { return views.EditPipeline(name, f) }
	return v.Edit(page.Editor{
		Values: values,
		ETag:   etag,
		View:   view,
		Save: func(in *page.Input) error {
			if in.Has("add") || in.Has("drop") || in.Has("up") {
				return v.Show(http.StatusOK, view(ui.Form{Values: takeStepRows(in).rearranged(in).into(in.Values)}))
			}
			pipeline := domain.Pipeline{Name: name, Description: in.Text("description", 500), Steps: readSteps(in)}
			if name == "" {
				pipeline.Name = page.ReadField(in, "name", workspace.ParseName[domain.PipelineName])
			}
			if in.Err != nil {
				return in.Err
			}
			if err := p.Workspace.SavePipeline(v.Ctx(), v.Actor(), in.Seen(), pipeline); err != nil {
				return err
			}
			return v.GoToDone(ui.Saved, ui.About("/pipeline", pipeline.Name))
		},
	})
}

func readSteps(in *page.Input) (steps []domain.PipelineStep) {
	for i := 0; in.Has(ui.Row("kind", i)); i++ {
		step := domain.PipelineStep{Passers: page.ReadAll(in, ui.Row("passers", i), domain.ParseEmail)}
		if in.Get(ui.Row("kind", i)) != views.GateStep {
			step = domain.PipelineStep{
				Agent:  page.ReadField(in, ui.Row("agent", i), workspace.ParseName[domain.AgentName]),
				Prompt: readPrompt(in, ui.Row("prompt", i)),
				Plan:   in.On(ui.Row("plan", i)),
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
			values[ui.Row(field, i)] = value
		}
	}
	return values
}

func takeStepRows(in *page.Input) (rows stepRows) {
	for i := 0; in.Has(ui.Row("kind", i)); i++ {
		row := url.Values{}
		for _, field := range []string{"kind", "agent", "prompt", "plan", "passers"} {
			row[field] = in.Values[ui.Row(field, i)]
			in.Del(ui.Row(field, i))
		}
		rows = append(rows, row)
	}
	return rows
}

func (rows stepRows) rearranged(in *page.Input) stepRows {
	if at, err := strconv.Atoi(in.Get("up")); err == nil && at > 0 && at < len(rows) {
		rows[at-1], rows[at] = rows[at], rows[at-1]
	}
	if at, err := strconv.Atoi(in.Get("drop")); err == nil && at >= 0 && at < len(rows) {
		return slices.Delete(rows, at, at+1)
	}
	if in.Has("add") {
		return append(rows, page.FormValues("kind", in.Get("add")))
	}
	return rows
}

// RemovePipeline asks, and then removes one.
func (p Pages) RemovePipeline(v page.Visit) error {
	name := domain.PipelineName(v.QueryParam("name"))
	return p.Removals.Remove(
		v,
		workspace.PipelineRemoval(name),
		confirm.Removal{What: "pipeline " + string(name), Section: "/pipelines", Back: ui.About("/pipeline", name)},
		nil,
	)
}
