package notify

import (
	"context"
	"errors"
	"time"
)

// courier keeps the messages in Telegram in line with their notices.
type courier struct {
	*Service
	quietUntil time.Time // Telegram's retry_after holds for the whole bot
}

func (c *courier) deliver(ctx context.Context) (more bool, err error) {
	const atOnce = 30
	if c.Now().Before(c.quietUntil) || c.Workspace.Cached().Settings.TelegramToken == "" {
		return false, nil
	}
	due, err := c.Store.DueNotices(ctx, c.Now(), atOnce)
	for _, notice := range due {
		failed := c.show(ctx, &notice)
		now := c.Now()
		notice.Attempts = notice.after(failed, now)
		if err := c.Store.NoteMessage(ctx, notice); err != nil {
			return false, err
		}
		if failure, _ := errors.AsType[Failure](failed); failure.RetryAfter > 0 {
			c.quietUntil = now.Add(failure.RetryAfter)
			return false, nil
		}
	}
	return len(due) == atOnce, err
}

func (c *courier) show(ctx context.Context, notice *Notice) error {
	link, err := c.Store.TelegramLink(ctx, Link{Person: notice.Person})
	if err != nil {
		return err
	}
	if link.Account != notice.Chat || !c.Workspace.Cached().People[notice.Person].Active {
		notice.Chat = 0
		return nil
	}
	letter, err := c.letter(ctx, *notice)
	if overtaken := (notice.Kind == Asked || notice.Kind == Reminder) && len(letter.Waiting()) == 0; err != nil || overtaken && notice.Message == 0 {
		return err
	}
	message, err := c.Telegram.Show(ctx, letter)
	if err == nil {
		notice.Message = message
	}
	return err
}
