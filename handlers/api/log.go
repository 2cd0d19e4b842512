package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/audit"
)

// ReadLog gives the entries after a number.
func (a API) ReadLog(c echo.Context, actor domain.Actor) error {
	var after int64
	limit := audit.MostAtOnce
	err := echo.QueryParamsBinder(c).Int64("after", &after).Int("limit", &limit).BindError()
	if err != nil || after < 0 || limit < 1 || limit > audit.MostAtOnce {
		return domain.Errorf(
			domain.CodeInvalid,
			"after must be an entry's number, and limit a number from 1 to %d.",
			audit.MostAtOnce,
		)
	}
	page, err := a.Log.Feed(c.Request().Context(), actor, after, limit)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, page)
}
