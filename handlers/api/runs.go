package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/hosted"
)

// run is a hosted run as programs get it. Its fields are a contract: add to them, and never rename one.
type run struct {
	ID     domain.RunID  `json:"id"`
	Status hosted.Status `json:"status"`
	Answer string        `json:"answer"`

	Agent   domain.AgentName `json:"agent"`
	Why     string           `json:"why,omitempty"`
	Tainted bool             `json:"tainted"`
	Steps   int              `json:"steps"`
	Tokens  int              `json:"tokens"`
	URL     string           `json:"url"`
}

func (a API) runOf(r hosted.Run) run {
	return run{
		r.ID,
		r.Status,
		r.Answer,
		r.Agent,
		r.Why,
		r.Taint.Tool != "",
		r.Used.Steps,
		r.Used.Tokens,
		a.PublicURL + r.ID.Path(),
	}
}

// StartRun answers POST /api/v1/runs.
func (a API) StartRun(c echo.Context, actor domain.Actor) error {
	body, err := readBody[struct {
		Agent  domain.AgentName `json:"agent"`
		Prompt string           `json:"prompt"`
		Plan   bool             `json:"plan"`
	}](c)
	if err != nil {
		return err
	}
	started, err := a.Runs.Start(c.Request().Context(), actor, body.Agent, hosted.Message{
		Text:           body.Prompt,
		Plan:           body.Plan,
		IdempotencyKey: c.Request().Header.Get("Idempotency-Key"),
	})
	if err != nil {
		return err
	}
	c.Response().Header().Set("Location", "/api/v1/runs/"+string(started.ID))
	return c.JSON(http.StatusCreated, a.runOf(started))
}

// Run answers GET /api/v1/runs/{id}.
func (a API) Run(c echo.Context, actor domain.Actor) error {
	found, err := a.Runs.Run(c.Request().Context(), actor, domain.RunID(c.Param("id")))
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, a.runOf(found))
}
