package workspace

import (
	"context"
	"slices"

	"github.com/countersign/countersign/domain"
)

// SettingsETag leaves the emergency stop out, as SaveSettings does.
func SettingsETag(settings domain.Settings) ETag { return ETagOf(withoutStop(settings)) }

func withoutStop(settings domain.Settings) domain.Settings {
	settings.EmergencyStop = false
	return settings
}

// SaveSettings replaces the settings that were seen.
// It never touches the emergency stop, so that an old form cannot lift it.
func (s *Service) SaveSettings(ctx context.Context, actor domain.Actor, seen ETag, settings domain.Settings) error {
	return s.changeAs(ctx, actor, domain.RightToSettings, func(draft *domain.Workspace, by domain.Person) error {
		if err := checkUnchanged(seen, withoutStop(draft.Settings), withoutStop(settings)); err != nil {
			return err
		}
		err := by.May(domain.RightToOpenMoney)
		if err != nil && settings.EditorsSignMoney != draft.Settings.EditorsSignMoney {
			return err
		}
		was := draft.Settings
		changesEvidence := settings.MoneyNeedsPasskey != was.MoneyNeedsPasskey ||
			!slices.Equal(settings.RequirePasskey, was.RequirePasskey) ||
			settings.KeepArguments != was.KeepArguments ||
			settings.KeepLog != was.KeepLog
		if err := by.May(domain.RightToEvidence); err != nil && changesEvidence {
			return err
		}
		settings.EmergencyStop = draft.Settings.EmergencyStop
		draft.Settings = settings
		return nil
	})
}
