package domain

import (
	"fmt"

	"github.com/countersign/countersign/domain/exact"
)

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

// ParseOp reads an op as a person types it.
func ParseOp(text string) (Op, error) {
	return parseChoice("op", text, OpEq, OpIn, OpLt, OpLte, OpGt, OpGte, OpUnder, OpDomain, OpCommand)
}

// Condition limits a tool rule to calls with certain arguments.
type Condition struct {
	Arg   string      `json:"arg"` // a dotted path
	Op    Op          `json:"op"`
	Value exact.Value `json:"value"`
}

var opWords = map[Op]string{
	OpEq: "is", OpIn: "is one of",
	OpLt: "is less than", OpLte: "is at most", OpGt: "is more than", OpGte: "is at least",
	OpUnder: "is under", OpDomain: "is in the domain", OpCommand: "runs only",
}

func (c Condition) sentence() string { return fmt.Sprintf("%s %s %s", c.Arg, opWords[c.Op], c.Value) }
