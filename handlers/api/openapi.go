package api

import (
	_ "embed"
	"net/http"

	"github.com/goccy/go-yaml"
	"github.com/labstack/echo/v4"
)

//go:embed openapi.yaml
var document []byte

// Describe answers GET /api/v1/openapi.json. The tests check every answer that they get against it.
func (API) Describe(c echo.Context) error {
	text, err := yaml.YAMLToJSON(document)
	if err != nil {
		return err
	}
	return c.JSONBlob(http.StatusOK, text)
}
