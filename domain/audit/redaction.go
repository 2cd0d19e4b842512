package audit

import (
	"context"
	"encoding/hex"
	"encoding/json"

	"github.com/countersign/countersign/domain"
)

// Arguments can be erased because an entry's hash has only theirs. Erasing anything else changes the hash,
// so the entry of the erasure says, under the deployment's signature, which hash took the place of which.

// EventErased is that of an erasure's entry.
const EventErased = "erased"

// Redaction is an entry before and after.
type Redaction struct{ Was, Is Record }

type replacement struct {
	Seq int64  `json:"seq"`
	Was string `json:"was"`
	Is  string `json:"is"`
}

type replacements struct {
	Entries []replacement `json:"redacted"`
	Signed
}

func (r replacements) statement() string {
	text, _ := json.Marshal(r.Entries) // it is plain data
	return "countersign redaction 1\n" + string(text)
}

func (r Record) hexHash() string {
	hash := r.hash()
	return hex.EncodeToString(hash[:])
}

// VouchFor gives what an erasure's entry must have as its After.
func (s Signer) VouchFor(redactions []Redaction) json.RawMessage {
	if len(redactions) == 0 {
		return nil
	}
	var vouched replacements
	for _, r := range redactions {
		vouched.Entries = append(vouched.Entries, replacement{r.Was.Seq, r.Was.hexHash(), r.Is.hexHash()})
	}
	vouched.Signed = s.sign(vouched.statement())
	text, _ := json.Marshal(vouched)
	return text
}

// readRedactions notes those that a trusted key has signed.
func (v *verifier) readRedactions(ctx context.Context) error {
	v.replaced = map[replacement]string{}
	for filter := (Filter{Kind: domain.EntryChange, Event: EventErased, Limit: 100}); ; {
		erasures, err := v.Records(ctx, filter)
		if err != nil || len(erasures) == 0 {
			return err
		}
		for _, erasure := range erasures {
			filter.After = erasure.Seq
			var vouched replacements
			if json.Unmarshal(erasure.After, &vouched) != nil || !vouched.covers(vouched.statement()) ||
				!v.trusts(vouched.Key, erasure.Seq) {
				continue
			}
			for _, r := range vouched.Entries {
				v.replaced[replacement{Seq: r.Seq, Was: r.Was}] = r.Is
			}
		}
	}
}

// isRedactionOf follows the hash that was sealed through each erasure since.
func (v *verifier) isRedactionOf(sealed []byte, record Record) bool {
	hash, now := hex.EncodeToString(sealed), record.hexHash()
	for range len(v.replaced) {
		if hash = v.replaced[replacement{Seq: record.Seq, Was: hash}]; hash == "" || hash == now {
			break
		}
	}
	return hash == now
}
