package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
)

// batchReport has each item in exactly one of its parts.
type batchReport struct {
	Signed    []domain.RequestID `json:"signed"`
	Stopped   *batchStop         `json:"stopped"`
	Untouched []domain.RequestID `json:"untouched"`
}

type batchStop struct {
	ID     domain.RequestID `json:"id"`
	Code   domain.Code      `json:"code"`
	Detail string           `json:"detail"`
}

// Batch answers POST /api/v1/requests/batch.
func (a API) Batch(c echo.Context, actor domain.Actor) error {
	body, err := readBody[struct {
		Items []gate.Item `json:"items"`
	}](c)
	if err != nil {
		return err
	}
	batch, err := a.Gate.SignBatch(c.Request().Context(), actor, body.Items)
	if err != nil {
		return err
	}
	report := batchReport{Signed: []domain.RequestID{}, Untouched: []domain.RequestID{}}
	for i, item := range batch.Items {
		switch {
		case i < batch.Done:
			report.Signed = append(report.Signed, item.ID)
		case i == batch.Done:
			report.Stopped = &batchStop{item.ID, batch.Stop.Code, batch.Stop.Message}
		default:
			report.Untouched = append(report.Untouched, item.ID)
		}
	}
	return c.JSON(http.StatusOK, report)
}
