package domain

import "github.com/countersign/countersign/domain/exact"

// Op is how a condition compares an argument with its value.
type Op string

// The ops.
const (
	OpEq      Op = "eq"
	OpIn      Op = "in"
	OpLt      Op = "lt"
	OpLte     Op = "lte"
	OpGt      Op = "gt"
	OpGte     Op = "gte"
	OpUnder   Op = "under"
	OpDomain  Op = "domain"
	OpCommand Op = "command"
)

// Ops lists every op.
func Ops() []Op { return []Op{OpEq, OpIn, OpLt, OpLte, OpGt, OpGte, OpUnder, OpDomain, OpCommand} }

// ParseOp reads an op as a person types it.
func ParseOp(text string) (Op, error) { return ParseChoice("op", text, Ops()...) }

// Condition limits a tool rule to calls with certain arguments.
type Condition struct {
	Arg   string      `json:"arg"` // a dotted path
	Op    Op          `json:"op"`
	Value exact.Value `json:"value"`
}

var opWords = map[Op]string{
	OpEq:      "is",
	OpIn:      "is one of",
	OpLt:      "is less than",
	OpLte:     "is at most",
	OpGt:      "is more than",
	OpGte:     "is at least",
	OpUnder:   "is under",
	OpDomain:  "is in the domain",
	OpCommand: "runs only",
}

// Words are the op as it stands in a sentence.
func (o Op) Words() string { return opWords[o] }

// Sentence words the condition: "store.id is 7".
func (c Condition) Sentence() string { return c.Arg + " " + c.Op.Words() + " " + c.Value.String() }
