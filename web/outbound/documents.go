package outbound

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/countersign/countersign/domain/oauth"
)

// Documents fetches the descriptions that apps publish of themselves.
type Documents struct{ HTTP *http.Client }

// Client reads the client ID metadata document at a URL.
func (d Documents) Client(ctx context.Context, id string) (oauth.Client, error) {
	const maxBytes = 16 << 10
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, id, nil)
	if err != nil {
		return oauth.Client{}, errors.New("its client_id is no URL")
	}
	response, err := d.HTTP.Do(request)
	if err != nil {
		return oauth.Client{}, errors.New("its description cannot be fetched: " + Why(err))
	}
	defer func() { _ = response.Body.Close() }()
	var document struct {
		oauth.Client
		ID string `json:"client_id"`
	}
	err = json.NewDecoder(io.LimitReader(response.Body, maxBytes)).Decode(&document)
	if err != nil || response.StatusCode != http.StatusOK || document.ID != id {
		return oauth.Client{}, errors.New("what is at its client_id is not its description")
	}
	return document.Client, nil
}
