package workspace

import (
	"context"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/secret"
)

// ModelSecret is the name under which a model connection's key is sealed.
const ModelSecret = "key"

// SealModelKey encrypts a model connection's key.
func (s *Service) SealModelKey(key string) secret.Sealed {
	return s.secrets.Seal(map[string]string{ModelSecret: key})
}

// SaveModel adds a model connection, or replaces the one that was seen.
func (s *Service) SaveModel(ctx context.Context, actor domain.Actor, seen ETag, model domain.Model) error {
	return s.changeAs(ctx, actor, domain.RightToSettings, func(draft *domain.Workspace, _ domain.Person) error {
		before := draft.Models[model.Name]
		model.Typed = model.URL != "" && (before.Typed || model.URL != before.URL)
		return put(domain.NounModel, draft.Models, model.Name, seen, model)
	})
}

// ModelRemoval removes a model connection. Its agents are left without a model.
func ModelRemoval(name domain.ModelName) Removal {
	return Removal{domain.RightToSettings, func(draft *domain.Workspace) error {
		_, err := Find(domain.NounModel, draft.Models, name)
		delete(draft.Models, name)
		for _, agent := range draft.Agents {
			if agent.Connection == name {
				agent.Connection = ""
				draft.Agents[agent.Name] = agent
			}
		}
		return err
	}}
}
