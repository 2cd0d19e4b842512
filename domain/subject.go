package domain

import "strings"

// SubjectKind is the kind of caller that a rule is for.
type SubjectKind string

// The kinds of subject.
const (
	ForEveryone SubjectKind = "everyone"
	ForAgent    SubjectKind = "agent"
	ForKey      SubjectKind = "key"
	ForPerson   SubjectKind = "person"
	ForGroup    SubjectKind = "group" // only a rule can be
)

// Subject is whom a rule is for.
type Subject struct {
	Kind SubjectKind
	Name string
}

// ParseSubject reads everyone, agent:NAME, key:NAME, group:NAME or person:EMAIL.
func ParseSubject(text string) (Subject, error) {
	prefix, name, _ := strings.Cut(text, ":")
	kind, err := ParseChoice("subject", prefix, ForEveryone, ForAgent, ForKey, ForGroup, ForPerson)
	name = strings.TrimSpace(name)
	if err != nil || (kind == ForEveryone) != (name == "") {
		return Subject{}, Errorf(
			CodeInvalid, "%q is no subject: write everyone, agent:NAME, key:NAME, group:NAME or person:EMAIL", text,
		)
	}
	if kind == ForPerson {
		email, err := ParseEmail(name)
		return Subject{kind, string(email)}, err
	}
	return Subject{kind, name}, nil
}

// ParseCallers is ParseSubject for a cap. A payment does not keep the groups that its person was in.
func ParseCallers(text string) (Subject, error) {
	subject, err := ParseSubject(text)
	if subject.Kind == ForGroup {
		return Subject{}, Errorf(
			CodeInvalid,
			"a cap cannot be for a group: write everyone, agent:NAME, key:NAME or person:EMAIL",
		)
	}
	return subject, err
}

// String is what ParseSubject reads.
func (s Subject) String() string {
	if s.Kind == ForEveryone {
		return string(s.Kind)
	}
	return string(s.Kind) + ":" + s.Name
}

// MarshalText writes the same.
func (s Subject) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// Label is what to call the subject in a sentence.
func (s Subject) Label() string {
	if s.Kind == ForPerson {
		return s.Name
	}
	return strings.TrimSpace(string(s.Kind) + " " + s.Name)
}

// Includes reports whether a caller is the subject.
func (s Subject) Includes(c Caller) bool {
	switch s.Kind {
	case ForAgent:
		return s.Name == string(c.Agent)
	case ForKey:
		return s.Name == string(c.Key)
	case ForPerson:
		return s.Name == string(c.Person)
	default:
		return s.Kind == ForEveryone
	}
}

// Subject is whom a rule that comes from one of the caller's calls is for.
func (c Caller) Subject() Subject {
	switch {
	case c.Agent != "":
		return Subject{Kind: ForAgent, Name: string(c.Agent)}
	case c.Key != "":
		return Subject{Kind: ForKey, Name: string(c.Key)}
	default:
		return Subject{Kind: ForPerson, Name: string(c.Person)}
	}
}
