package model

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/hosted"
)

// request is a run so far, and the form in which it is put to a model. No API says beforehand what a
// model takes, so the form starts generous, and gives way wherever the server refuses it.
type request struct {
	hosted.Setup
	turns []hosted.Turn

	noImages    bool
	resultLimit int      // in characters; zero is none
	refused     []string // fields of Chat Completions that this server does not take
}

var (
	outputLimit = regexp.MustCompile(
		`max_tokens: \d+ > (\d+)|at most (\d+) completion tokens|range of max_tokens is \[1, (\d+)\]`,
	)
	roomLeft    = regexp.MustCompile(`exceed context limit: (\d+) \+ \d+ > (\d+)`)
	unknownName = regexp.MustCompile(
		`(?i)unsupported|not supported|not permitted|not allowed|unknown|unrecognized|unexpected|extra_forbidden`,
	)
	aboutImages = regexp.MustCompile(`(?i)image|vision|multi-?modal`)
)

// giveWay changes the form to one that the server may take, and reports whether there is one.
// Each change can be made only so often.
func (r *request) giveWay(said refusal) bool {
	if said.status < http.StatusBadRequest {
		return false
	}
	isOurs := slices.Contains(
		[]int{http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity},
		said.status,
	)
	field := slices.IndexFunc(optionalFields, func(field string) bool {
		return isOurs && !slices.Contains(r.refused, field) && unknownName.MatchString(said.words) &&
			regexp.MustCompile(`\b`+field+`\b`).MatchString(said.words)
	})
	limit := mostOutput(said.words)
	shorter := cmp.Or(r.resultLimit/5, 20_000)
	switch {
	case limit > 0 && limit < r.outputTokens():
		r.MaxOutputTokens = limit
	case field >= 0:
		r.refused = append(r.refused, optionalFields[field])
	case (isOurs || aboutImages.MatchString(said.words)) && !r.noImages && r.hasResult(func(call hosted.Call) bool { return call.Result.Images != "" }):
		r.noImages = true
	case contextFull.MatchString(said.words) && shorter >= 4000:
		r.resultLimit = shorter
		return r.hasResult(func(call hosted.Call) bool { return utf8.RuneCountInString(call.Result.Text) > shorter }) ||
			r.giveWay(said)
	default:
		return false
	}
	return true
}

// mostOutput reads from a refusal how much the model may write. It is zero if that does not say.
func mostOutput(words string) int {
	number := func(digits string) int {
		n, _ := strconv.Atoi(digits) // what is too long for a number is no limit
		return n
	}
	if found := outputLimit.FindStringSubmatch(words); found != nil {
		return number(cmp.Or(found[1:]...))
	}
	const worthAsking = 1000
	if found := roomLeft.FindStringSubmatch(words); found != nil && number(found[2])-number(found[1]) >= worthAsking {
		return number(found[2]) - number(found[1])
	}
	return 0
}

// outputTokens is for the API that requires a limit. The default leaves room for thinking.
func (r *request) outputTokens() int { return cmp.Or(r.MaxOutputTokens, 16_000) }

func (r *request) hasResult(such func(hosted.Call) bool) bool {
	return slices.ContainsFunc(r.turns, func(turn hosted.Turn) bool { return slices.ContainsFunc(turn.Calls, such) })
}

// result is never empty, which some servers refuse.
func (r *request) result(call hosted.Call) (text string, images []domain.Image) {
	text = cmp.Or(call.Result.Text, "(no text)")
	images = call.Result.Images.List()
	if r.resultLimit > 0 {
		text = domain.Cut(
			text,
			r.resultLimit,
			fmt.Sprintf("\n[The answer is cut here, after %d characters, to fit your context.]", r.resultLimit),
		)
	}
	if r.noImages && images != nil {
		return text + "\n[Its images are left out, since your server refused them.]", nil
	}
	return text, images
}

func dataURL(image domain.Image) string { return "data:" + image.Type + ";base64," + image.Data }

// estimate keeps a run's limit in force where a server reports no usage.
func (r *request) estimate(reply hosted.Reply) (tokens int) {
	const bytesInAToken, tokensInAnImage = 4, 1500
	size := len(r.System) + max(len(reply.Raw), len(reply.Text))
	for _, offer := range r.Tools {
		size += len(offer.Tool) + len(offer.Description) + len(offer.Schema.String())
	}
	for _, turn := range r.turns {
		size += max(len(turn.Raw), len(turn.Text))
		for _, call := range turn.Calls {
			text, images := r.result(call)
			size += len(text)
			tokens += len(images) * tokensInAnImage
		}
	}
	return tokens + size/bytesInAToken + 1
}
