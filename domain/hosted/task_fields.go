package hosted

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/domain/workspace"
)

const maxFields = 30

// Fields lists the custom fields.
func (e *Engine) Fields(ctx context.Context) ([]Field, error) { return e.store.Fields(ctx) }

// AddField gives every task a custom field.
func (e *Engine) AddField(ctx context.Context, author Author, field Field) error {
	_, err := e.admit(ctx, author, domain.RightToFields)
	if err != nil {
		return err
	}
	field.Name, err = workspace.ParseName[string](field.Name)
	if err != nil || len(field.Name) > 40 {
		return domain.InField(
			"name", domain.Errorf(domain.CodeInvalid, "A field's name has 1 to 40 visible characters."),
		)
	}
	field.TaintedBy = author.TaintedBy
	return e.store.ChangeRuns(ctx, func(tx Tx) error {
		switch fields, err := tx.LockFields(ctx); {
		case err != nil:
			return err
		case len(fields) >= maxFields:
			return domain.Errorf(domain.CodeTooLarge, "Tasks have a limit of %d custom fields.", maxFields)
		case slices.ContainsFunc(fields, func(other Field) bool { return strings.EqualFold(other.Name, field.Name) }):
			return domain.InField("name", domain.Errorf(domain.CodeInvalid, "Tasks have a field of that name already."))
		}
		if err := tx.AddField(ctx, field); err != nil {
			return err
		}
		return tx.Append(ctx, e.change(author, "added the task field "+field.Name, Brief{}, Brief{}))
	})
}

// RemoveField takes a custom field away, with every task's value for it.
func (e *Engine) RemoveField(ctx context.Context, actor domain.Actor, name string) error {
	if _, err := e.workspace.For(ctx, actor, domain.RightToFields); err != nil {
		return err
	}
	return e.store.ChangeRuns(ctx, func(tx Tx) error {
		_, err := tx.LockFields(ctx)
		if err != nil {
			return err
		}
		if err := tx.DeleteField(ctx, name); err != nil {
			return err
		}
		return tx.Append(ctx, e.change(Author{Actor: actor}, "removed the task field "+name, Brief{}, Brief{}))
	})
}

// FieldType is what a custom field holds.
type FieldType string

// The types of field.
const (
	FieldText   FieldType = "text"
	FieldNumber FieldType = "number"
	FieldDate   FieldType = "date"
)

// ParseFieldType reads a type as a person types it.
func ParseFieldType(text string) (FieldType, error) {
	return domain.ParseChoice("type of field", text, FieldText, FieldNumber, FieldDate)
}

// Field is a custom field, which every task has.
type Field struct {
	Name      string          `json:"name"`
	Type      FieldType       `json:"type"`
	TaintedBy domain.ToolName `json:"-"`
}

// FormField is the name of the field in a form.
func (f Field) FormField() string { return "field " + f.Name }

func (f Field) read(typed string) (string, error) {
	switch f.Type {
	case FieldNumber:
		number, err := policy.ReadNumber(typed)
		return number.Text, err
	case FieldDate:
		if _, err := time.Parse(time.DateOnly, typed); err != nil {
			return "", fmt.Errorf("%.80q is no date: write it as 2027-03-01", typed)
		}
	}
	return typed, domain.CheckText("value", typed, 1000)
}
