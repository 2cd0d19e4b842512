package domain

import "slices"

// Class says what kind of thing a tool does.
type Class string

// The classes, from harmless to costly.
const (
	ClassRead         Class = "read"
	ClassWrite        Class = "write"
	ClassSchema       Class = "schema"
	ClassExternal     Class = "external"
	ClassIrreversible Class = "irreversible"
	ClassDestructive  Class = "destructive"
	ClassSpend        Class = "spend"
)

// Classes lists every class, from harmless to costly.
func Classes() []Class {
	return []Class{ClassRead, ClassWrite, ClassSchema, ClassExternal, ClassIrreversible, ClassDestructive, ClassSpend}
}

// ParseClass reads a class as a person types it.
func ParseClass(text string) (Class, error) { return ParseChoice("class", text, Classes()...) }

// OrGraver returns the costlier of two classes. No class is the mildest.
func (c Class) OrGraver(other Class) Class {
	if slices.Index(Classes(), other) > slices.Index(Classes(), c) {
		return other
	}
	return c
}

// Does finishes the sentence "This tool …".
func (c Class) Does() string {
	switch c {
	case ClassRead:
		return "changes nothing"
	case ClassWrite:
		return "creates or changes your own data"
	case ClassSchema:
		return "changes fields or record types"
	case ClassIrreversible:
		return "does something that is hard to undo"
	case ClassDestructive:
		return "deletes, overwrites or grants access for good"
	case ClassSpend:
		return "commits money"
	default:
		return "sends, publishes or changes something outside"
	}
}
