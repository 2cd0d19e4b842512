package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// remoteFlags have a command ask a running server, in place of opening its database.
type remoteFlags struct {
	// A coding client's hook has COUNTERSIGN_URL set for a key of another kind.
	URL string `env:"-" placeholder:"URL" help:"Go through the server at this URL, with no database and no secret key."`
	Key string `placeholder:"KEY" help:"With --url: a key that was made for this."`
}

// refusal is a server's last word, where any other failure may pass.
type refusal struct{ error }

func (f remoteFlags) send(ctx context.Context, method, path string, body, answer any) error {
	key := strings.TrimSpace(f.Key)
	if key == "" {
		return refusal{errors.New("--url needs a key: set COUNTERSIGN_KEY")}
	}
	var sent bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&sent).Encode(body); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(
		ctx,
		method,
		strings.TrimRight(strings.TrimSpace(f.URL), "/")+path,
		&sent,
	)
	if err != nil || request.URL.Host == "" {
		return refusal{fmt.Errorf("--url must be like https://countersign.example.com, and is %q", f.URL)}
	}
	request.Header.Set("Authorization", "Bearer "+key)
	request.Header.Set("Content-Type", "application/json")
	client := http.Client{
		Timeout:       5 * time.Minute,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }, // the body has secrets
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }() // it has only been read
	if response.StatusCode == http.StatusOK {
		if err := json.NewDecoder(response.Body).Decode(answer); err != nil {
			return fmt.Errorf("%s does not answer as Countersign does: %w", f.URL, err)
		}
		return nil
	}
	var problem struct{ Detail string }
	_ = json.NewDecoder(response.Body).Decode(&problem) // a proxy's page has only its status
	err = errors.New(cmp.Or(problem.Detail, f.URL+" answered "+response.Status))
	if response.StatusCode < http.StatusInternalServerError && response.StatusCode != http.StatusTooManyRequests {
		return refusal{err}
	}
	return err
}
