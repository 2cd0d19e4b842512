package file

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/secret"
)

func TestNullRemovesAChatAndLeavesTheOthers(t *testing.T) {
	for _, removed := range domain.Chats() {
		draft := domain.NewWorkspace()
		for _, chat := range domain.Chats() {
			draft.Settings.ChatTokens = draft.Settings.ChatTokens.With(chat.Channel, "sealed")
		}
		parsed, err := Read("w.yaml", strings.NewReader("settings: {"+removed.FileKey+": null}"))
		require.NoError(t, err)
		_, err = parsed.MergeInto(draft, secret.Key{}, ApplyOptions{})
		require.NoError(t, err)

		for _, chat := range domain.Chats() {
			assert.Equal(t, chat.Channel != removed.Channel, draft.Settings.Offers(chat.Channel), chat.Name)
		}
	}
}
