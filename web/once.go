package web

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/secret"
	"github.com/countersign/countersign/views/ui"
)

// Submissions remembers the forms that have been sent.
type Submissions interface {
	// ClaimSubmission succeeds for the first to send a form, until the claim is released.
	ClaimSubmission(ctx context.Context, id domain.Topic, now time.Time) (first bool, err error)
	// Submission gives the answer to a form. An answer that has been dropped with age is empty.
	Submission(ctx context.Context, id domain.Topic) (sealedAnswer string, answered bool, err error)
	// AnswerSubmission and ReleaseSubmission each wake the topic.
	AnswerSubmission(ctx context.Context, id domain.Topic, sealedAnswer string) error
	ReleaseSubmission(ctx context.Context, id domain.Topic) error
}

// waitForFirst is how long a second sending waits for the first, whose server may have died.
const waitForFirst = time.Minute

var (
	errSentBefore = domain.Errorf(
		domain.CodeAlreadyDecided, "This form has been sent before, so nothing more was done.",
	)
	errStillBusy = domain.Errorf(
		domain.CodeAlreadyDecided,
		"This form has been sent before, and has had no answer yet. Look at what it did before you fill it in again.",
	)
)

// submission is one filled-in form: the page's own token, the address, and every field.
type submission struct {
	id  domain.Topic
	key secret.Key // seals its answer. It comes from the fields, so nothing that is stored can open that
}

// formAnswer is the response to a submission, which may show a secret or start a session.
type formAnswer struct {
	Status   int
	Header   http.Header
	Body     []byte
	Browsers []string // the CSRF tokens of the browser that sent it, before and after
}

func (formAnswer) Purpose() string { return "answer to a form" }

func (r *router) submissionOf(request *http.Request) (submission, error) {
	mac := hmac.New(sha256.New, r.Secrets.Derive("submissions"))
	// a hash takes any write
	_, _ = fmt.Fprintf(
		mac,
		"%q %q %s",
		request.URL.RequestURI(),
		request.Header.Get("HX-Request"),
		request.PostForm.Encode(),
	)
	key, err := secret.ParseKey(base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	return submission{domain.Topic("form:" + secret.Hash(key.Text())), key}, err
}

// once carries a form out once, however often it is sent, and answers every sending as it did the first.
// It comes before the session is looked at, since the first sending may have replaced that.
func (r *router) once(cookie cookie, handle func() error) error {
	c := cookie.c
	if form := c.Request().PostForm; !form.Has(ui.OnceField) || form.Has(ui.RedrawField) {
		return handle()
	}
	s, err := r.submissionOf(c.Request())
	if err != nil {
		return err
	}
	ctx := c.Request().Context()
	changed, stop := r.Watcher.Watch(s.id)
	defer stop()
	giveUp := time.After(waitForFirst)
	for {
		sealed, answered, err := r.Submissions.Submission(ctx, s.id)
		switch {
		case err != nil:
			return err
		case answered:
			return s.replay(cookie, sealed)
		case cookie.checkCSRF() != nil:
			return handle() // which refuses it
		}
		first, err := r.Submissions.ClaimSubmission(ctx, s.id, time.Now())
		if err != nil {
			return err
		}
		if first {
			return r.carryOut(s, cookie, handle)
		}
		select {
		case <-changed:
		case <-giveUp:
			return errStillBusy
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// carryOut keeps the answer if the form did its work. One that was refused may be sent again.
func (r *router) carryOut(s submission, cookie cookie, handle func() error) error {
	// A double click hangs up on the first sending, which must finish all the same.
	ctx := context.WithoutCancel(cookie.c.Request().Context())
	cookie.c.SetRequest(cookie.c.Request().WithContext(ctx))
	response := cookie.c.Response()
	before := cookie.CSRF()
	held := &heldResponse{header: response.Header()}
	browser := response.Writer
	response.Writer = held
	var sealed string
	// The browser hears nothing until the answer is stored, and the claim is settled even if the handler panics.
	defer func() {
		response.Writer = browser
		var err error
		if sealed == "" {
			err = r.Submissions.ReleaseSubmission(ctx, s.id)
		} else {
			err = r.Submissions.AnswerSubmission(ctx, s.id, sealed)
		}
		if err != nil {
			slog.ErrorContext(ctx, "cannot keep the answer to a form", "error", err)
		}
		if response.Committed {
			browser.WriteHeader(response.Status)
			_, _ = held.WriteTo(browser) // it may well have hung up
		}
	}()
	err := handle()
	if err == nil && response.Status < http.StatusBadRequest {
		sealed = secret.Wrap(
			s.key,
			formAnswer{response.Status, response.Header(), held.Bytes(), []string{before, cookie.CSRF()}},
		)
	}
	return err
}

// replay answers only the browser that sent the form, and not once it has signed out.
func (s submission) replay(cookie cookie, sealed string) error {
	answer, kept := secret.Unwrap[formAnswer](s.key, sealed)
	if !kept || !slices.Contains(answer.Browsers, cookie.CSRF()) {
		return errSentBefore
	}
	response := cookie.c.Response()
	answer.Header.Del(echo.HeaderXRequestID)
	maps.Copy(response.Header(), answer.Header)
	response.WriteHeader(answer.Status)
	_, err := response.Write(answer.Body)
	return err
}

// heldResponse collects a response instead of sending it.
type heldResponse struct {
	bytes.Buffer
	header http.Header
}

func (h *heldResponse) Header() http.Header { return h.header }

func (h *heldResponse) WriteHeader(int) {} // Echo keeps the status
