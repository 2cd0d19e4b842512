package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/insight"
	"github.com/countersign/countersign/domain/workspace/file"
)

// Apply applies some workspace files for a key that was made for that.
func (a API) Apply(c echo.Context, actor domain.Actor) error {
	parcel, err := readBodyUpTo[file.Parcel](c, file.MaxParcelBytes, "files and their documents have a limit of 64 MiB")
	if err != nil {
		return err
	}
	ctx := c.Request().Context()
	applied, err := parcel.Apply(ctx, a.Workspace, actor)
	if err != nil {
		return err
	}
	report := applied.Report()
	if parcel.DryRun && len(applied.Changes) > 0 {
		replay, err := a.Insight.Replay(ctx, actor, applied.After, insight.Scope{})
		if err != nil {
			return err
		}
		report.Replay = replay.Lines(0)
	}
	return c.JSON(http.StatusOK, report)
}
