package db

import (
	"database/sql"
	"database/sql/driver"
	"encoding"
	"encoding/json"
	"fmt"
	"time"

	"github.com/lib/pq"

	"github.com/countersign/countersign/domain"
)

// optionalTime stores the zero time as NULL.
type optionalTime struct{ *time.Time }

func (o optionalTime) Value() (driver.Value, error) {
	return sql.NullTime{Time: *o.Time, Valid: !o.IsZero()}.Value()
}

func (o optionalTime) Scan(stored any) error {
	var at sql.NullTime
	err := at.Scan(stored)
	*o.Time = at.Time.UTC()
	return err
}

// rawJSON stores JSON as the very text that it is, and none as NULL.
type rawJSON struct{ text *json.RawMessage }

func (r rawJSON) Value() (driver.Value, error) {
	return sql.NullString{String: string(*r.text), Valid: *r.text != nil}.Value()
}

func (r rawJSON) Scan(stored any) error {
	var text sql.Null[[]byte]
	err := text.Scan(stored)
	*r.text = text.V
	return err
}

// encoded stores a list of records as JSON text.
type encoded[T any] struct{ records *[]T }

func (e encoded[T]) Value() (driver.Value, error) {
	text, err := json.Marshal(append([]T{}, *e.records...))
	return string(text), err
}

func (e encoded[T]) Scan(stored any) error {
	var text json.RawMessage
	if err := (rawJSON{&text}).Scan(stored); err != nil {
		return err
	}
	return json.Unmarshal(text, e.records)
}

// record stores one value as JSON text, and the zero value as NULL.
type record[T any] struct{ value *T }

func recordOf[T any](value *T) record[T] { return record[T]{value} }

func (r record[T]) Value() (driver.Value, error) {
	text, err := json.Marshal(r.value)
	if err != nil || string(text) == "{}" || string(text) == "null" {
		return nil, err
	}
	return string(text), nil
}

func (r record[T]) Scan(stored any) error {
	var text json.RawMessage
	if err := (rawJSON{&text}).Scan(stored); err != nil || text == nil {
		return err
	}
	return json.Unmarshal(text, r.value)
}

// optionalDecimal stores a numeric, and no amount as NULL.
type optionalDecimal struct{ *domain.Decimal }

func (o optionalDecimal) Value() (driver.Value, error) {
	return sql.NullString{String: string(*o.Decimal), Valid: *o.Decimal != ""}.Value()
}

func (o optionalDecimal) Scan(stored any) error {
	var text sql.NullString
	err := text.Scan(stored)
	if text.Valid {
		*o.Decimal, err = domain.NewDecimal(text.String)
	}
	return err
}

// textArray stores a list of names as text[].
type textArray[T ~string] struct{ names *[]T }

func arrayOf[T ~string](names *[]T) textArray[T] { return textArray[T]{names} }

func (a textArray[T]) Value() (driver.Value, error) {
	plain := make(pq.StringArray, len(*a.names))
	for i, name := range *a.names {
		plain[i] = domain.Storable(string(name))
	}
	return plain.Value()
}

func (a textArray[T]) Scan(stored any) error {
	var plain pq.StringArray
	err := plain.Scan(stored)
	for _, name := range plain {
		*a.names = append(*a.names, T(name))
	}
	return err
}

// byName stores an enumeration under its name.
type byName struct {
	enum interface {
		fmt.Stringer
		encoding.TextUnmarshaler
	}
}

func (b byName) Value() (driver.Value, error) { return b.enum.String(), nil }

func (b byName) Scan(stored any) error { return b.enum.UnmarshalText(fmt.Appendf(nil, "%s", stored)) }

// chatTokens stores each chat's sealed tokens in one JSON object. Their own JSON would have only masks.
type chatTokens struct{ sealed *domain.ChatTokens }

func (c chatTokens) Value() (driver.Value, error) {
	plain := map[domain.Channel]string{}
	for chat, tokens := range *c.sealed {
		plain[chat] = string(tokens)
	}
	return recordOf(&plain).Value()
}

func (c chatTokens) Scan(stored any) error { return recordOf(c.sealed).Scan(stored) }
