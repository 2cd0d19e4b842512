package workspace

import (
	"context"

	"github.com/countersign/countersign/domain"
)

// Removal takes a thing out of the workspace, with whatever cannot stand without it.
type Removal struct {
	right domain.Right
	edit  edit
}

// Affected lists what a removal would change. It is the removal itself, tried on a copy, so the two cannot differ.
func (s *Service) Affected(ctx context.Context, actor domain.Actor, removal Removal) ([]domain.Change, error) {
	if _, err := s.For(ctx, actor, removal.right); err != nil {
		return nil, err
	}
	return s.preview(ctx, removal.edit)
}

// Remove carries a removal out.
func (s *Service) Remove(ctx context.Context, actor domain.Actor, removal Removal) error {
	return s.changeAs(ctx, actor, removal.right, func(draft *domain.Workspace, _ domain.Person) error { return removal.edit(draft) })
}
