package workspace

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/domain/secret"
)

// For gives the latest workspace to an actor who has the right.
func (s *Service) For(ctx context.Context, actor domain.Actor, right domain.Right) (*policy.Snapshot, error) {
	snapshot, err := s.Fresh(ctx)
	if err != nil {
		return nil, err
	}
	if snapshot.Keys[actor.Key].Revoked {
		return nil, domain.Errorf(domain.CodeUnauthorized, "The key %s has been revoked.", actor.Key)
	}
	return snapshot, snapshot.Acting(actor).May(right)
}

// changeAs saves an edit if the actor has the right once the workspace is locked.
func (s *Service) changeAs(
	ctx context.Context,
	actor domain.Actor,
	right domain.Right,
	edit func(draft *domain.Workspace, by domain.Person) error,
) error {
	_, err := s.change(ctx, actor, func(draft *domain.Workspace) error {
		by := draft.Acting(actor)
		if err := by.May(right); err != nil {
			return err
		}
		return edit(draft, by)
	})
	return err
}

// ETag is a hash of a thing as it is stored, used like an ETag. A form is sent back with the mark that the thing had
// when the form was opened. If the two differ, someone else has saved in between, and the save fails with ErrChanged.
type ETag string

// AsNew is the mark of a thing that does not exist yet.
const AsNew ETag = ""

// ETagOf gives the mark of a thing as it is.
func ETagOf[T any](thing T) ETag {
	text, _ := json.Marshal(thing) // the nouns are plain data
	return ETag(secret.Hash(string(text))[:16])
}

// checkUnchanged refuses an edit of a thing that is no longer as its editor saw it.
func checkUnchanged[T any](seen ETag, current, next T) error {
	if now := ETagOf(current); now == seen || now == ETagOf(next) {
		return nil
	}
	return ErrChanged
}

// ErrChanged says so.
var ErrChanged = domain.Errorf(
	domain.CodeChanged, "Someone else has changed this since you opened it, so nothing was saved.",
)

// CheckFree refuses a new name that could be taken for one that is in use.
func CheckFree[ID ~string, T any](noun domain.Noun, all map[ID]T, id ID) error {
	for taken := range all {
		if strings.EqualFold(string(taken), string(id)) {
			return domain.InField("name", domain.Errorf(domain.CodeInvalid, "the %s %s exists already", noun, taken))
		}
	}
	return nil
}

// put adds a thing, or replaces the one that was seen.
func put[ID ~string, T any](noun domain.Noun, all map[ID]T, id ID, seen ETag, next T) error {
	current, exists := all[id]
	var err error
	switch {
	case seen == AsNew:
		err = CheckFree(noun, all, id)
	case exists:
		err = checkUnchanged(seen, current, next)
	default:
		err = domain.Errorf(
			domain.CodeChanged,
			"Someone else has removed this %s since you opened it. Saving again will add it anew.",
			noun,
		)
	}
	if err != nil {
		return err
	}
	all[id] = next
	return nil
}

// Find gives a thing by its name, or says that there is none.
func Find[ID ~string, T any](noun domain.Noun, all map[ID]T, id ID) (T, error) {
	thing, found := all[id]
	if !found {
		return thing, domain.Errorf(domain.CodeNotFound, "there is no %s %.200q", noun, id)
	}
	return thing, nil
}

// checkAllExist refuses a list in a form's field that names something which has gone.
func checkAllExist[ID ~string, T any](field string, noun domain.Noun, all map[ID]T, ids []ID) error {
	for _, id := range ids {
		if _, err := Find(noun, all, id); err != nil {
			return domain.InField(field, domain.Errorf(domain.CodeInvalid, "%v", err))
		}
	}
	return nil
}
