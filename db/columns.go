package db

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/lib/pq"

	"github.com/countersign/countersign/domain"
)

// columns tie a table's columns to the fields of one value. The same list serves to read a
// row and to write one, so the two cannot drift apart.
type columns []column

type column struct {
	name  string
	field any // a pointer, or one of the adapters below
}

func (c columns) names() string {
	names := make([]string, len(c))
	for i, column := range c {
		names[i] = column.name
	}
	return strings.Join(names, ", ")
}

func (c columns) fields() []any {
	fields := make([]any, len(c))
	for i, column := range c {
		fields[i] = column.field
	}
	return fields
}

// only is for a statement with a single column.
func only[T any](name string) func(*T) columns {
	return func(value *T) columns { return columns{{name, value}} }
}

// orEmpty reads NULL as no text.
func orEmpty[T ~string](name string, field *T) column {
	return column{"coalesce(" + name + ", '')", field}
}

// parameters collects a statement's arguments, and gives each its placeholder.
type parameters []any

func (p *parameters) add(values ...any) string {
	places := make([]string, len(values))
	for i, value := range values {
		*p = append(*p, value)
		places[i] = fmt.Sprintf("$%d", len(*p))
	}
	return strings.Join(places, ", ")
}

// selectAll runs SELECT with the columns of T and the rest of the statement.
func selectAll[T any](ctx context.Context, q queries, columnsOf func(*T) columns, rest string, args ...any) ([]T, error) {
	var one, zero T
	row := columnsOf(&one)
	rows, err := q.QueryContext(ctx, "SELECT "+row.names()+" "+rest, args...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }() // rows.Err has its error
	var all []T
	for fields := row.fields(); rows.Next(); one = zero {
		if err := rows.Scan(fields...); err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, rows.Err()
}

// selectOne is selectAll for at most one row. It gives the zero T if there is none.
func selectOne[T any](ctx context.Context, q queries, columnsOf func(*T) columns, rest string, args ...any) (one T, err error) {
	all, err := selectAll(ctx, q, columnsOf, rest, args...)
	if len(all) > 0 {
		one = all[0]
	}
	return one, err
}

func (q queries) insert(ctx context.Context, table string, row columns) error {
	var p parameters
	query := fmt.Sprintf(`INSERT INTO %s (%s) VALUES (%s)`, table, row.names(), p.add(row.fields()...))
	return q.exec(ctx, query, p...)
}

func (q queries) update(ctx context.Context, table, id string, row columns) error {
	var p parameters
	query := fmt.Sprintf(`UPDATE %s SET (%s) = (%s) WHERE id = %s`, table, row.names(), p.add(row.fields()...), p.add(id))
	return q.exec(ctx, query, p...)
}

// equality is a condition of a list, which is left out if its value is empty.
type equality struct{ column, value string }

func (p *parameters) allOf(equalities ...equality) []string {
	conditions := []string{"true"}
	for _, e := range equalities {
		if e.value != "" {
			conditions = append(conditions, e.column+" = "+p.add(domain.Storable(e.value)))
		}
	}
	return conditions
}

// upsert takes the row's first column for its key.
func (q queries) upsert(ctx context.Context, table string, row columns) error {
	var p parameters
	query := fmt.Sprintf(`INSERT INTO %[1]s (%[2]s) VALUES (%[3]s) ON CONFLICT (%[4]s) DO UPDATE SET (%[2]s) = (%[3]s)`,
		table, row.names(), p.add(row.fields()...), row[0].name)
	return q.exec(ctx, query, p...)
}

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
