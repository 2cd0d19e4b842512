package exact

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	// MaxArgsBytes is the most that a call's arguments may take up.
	MaxArgsBytes = 1 << 20
	maxArgsDepth = 64
	// Schemas nest about twice as deep as the values that they describe.
	maxDepth = 4 * maxArgsDepth
	// Exact arithmetic on 1e999999999 would take minutes.
	maxNumberSize = 1000
)

// ErrTooLarge says that arguments are past MaxArgsBytes.
var ErrTooLarge = errors.New("they are larger than the limit of 1 MiB")

// Parse reads one JSON value. It refuses repeated keys and invalid Unicode.
func Parse(text []byte) (Value, error) {
	return parser{maxDepth: maxDepth}.parse(text)
}

// ParseArgs reads a call's arguments. On top of Parse it requires an object, within the
// limits, with no two keys that differ only by case: a rule could read one of those
// while the tool reads the other.
func ParseArgs(text []byte) (Value, error) {
	if len(text) > MaxArgsBytes {
		return Value{}, ErrTooLarge
	}
	args, err := parser{maxDepth: maxArgsDepth, foldKeys: true}.parse(text)
	if err == nil && args.Kind != Object {
		return Value{}, errors.New("they must be a JSON object")
	}
	return args, err
}

type parser struct {
	decoder  *jsontext.Decoder
	maxDepth int
	foldKeys bool
}

func (p parser) parse(text []byte) (Value, error) {
	p.decoder = jsontext.NewDecoder(bytes.NewBuffer(text))
	value, err := p.value()
	if err != nil {
		return Value{}, Explain(err)
	}
	if _, err := p.decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return Value{}, errors.New("the JSON is broken: more text follows its end")
	}
	return value, nil
}

// Explain rewords a JSON syntax error for the person who sent the text. Other errors pass through.
func Explain(err error) error {
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the JSON is broken: it ends too early")
	case !isSyntax:
		return err
	case errors.Is(err, jsontext.ErrDuplicateName):
		return fmt.Errorf("the key %.80q is repeated (a duplicate in one object)", syntax.JSONPointer.LastToken())
	default:
		return fmt.Errorf("the JSON is broken at byte %d: %w", syntax.ByteOffset, syntax.Err)
	}
}

func (p parser) value() (Value, error) {
	token, err := p.decoder.ReadToken()
	if err != nil {
		return Value{}, err
	}
	if p.decoder.StackDepth() > p.maxDepth {
		return Value{}, fmt.Errorf("the JSON is nested more than the limit of %d levels deep", p.maxDepth)
	}
	switch token.Kind() {
	case '{':
		return p.object()
	case '[':
		return p.list()
	case '"':
		return Value{Kind: String, Text: token.String()}, nil
	case '0':
		return number(token.String())
	case 't', 'f':
		return Value{Kind: Bool, Text: token.String()}, nil
	default:
		return Value{}, nil
	}
}

func (p parser) list() (Value, error) {
	list := Value{Kind: List}
	for p.decoder.PeekKind() != ']' {
		item, err := p.value()
		if err != nil {
			return Value{}, err
		}
		list.Items = append(list.Items, item)
	}
	_, err := p.decoder.ReadToken()
	return list, err
}

func (p parser) object() (Value, error) {
	object := Value{Kind: Object}
	spellings := map[string]string{}
	for p.decoder.PeekKind() != '}' {
		token, err := p.decoder.ReadToken()
		if err != nil {
			return Value{}, err
		}
		name := token.String()
		if p.foldKeys {
			folded := Fold(name)
			if twin, taken := spellings[folded]; taken {
				return Value{}, fmt.Errorf("the keys %.80q and %.80q differ only by letter case", twin, name)
			}
			spellings[folded] = name
		}
		value, err := p.value()
		if err != nil {
			return Value{}, err
		}
		object.Fields = append(object.Fields, Field{name, value})
	}
	_, err := p.decoder.ReadToken()
	return object, err
}

func number(digits string) (Value, error) {
	fits := len(digits) <= maxNumberSize
	if at := strings.IndexAny(digits, "eE"); at >= 0 {
		exponent, err := strconv.Atoi(digits[at+1:])
		fits = fits && err == nil && -maxNumberSize <= exponent && exponent <= maxNumberSize
	}
	if !fits {
		return Value{}, fmt.Errorf(
			"the number %.20s is past the limit of %[2]d digits and an exponent of ±%[2]d",
			digits,
			maxNumberSize,
		)
	}
	return Value{Kind: Number, Text: digits}, nil
}
