// Package audit is what can be shown later: the log with its chain of signed checkpoints, and receipts.
package audit

import (
	"context"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/facts"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/secret"
	"github.com/countersign/countersign/domain/workspace"
)

// Store keeps the log.
type Store interface {
	Records(ctx context.Context, filter Filter) ([]Record, error)
	// CommittedThrough gives a number such that no entry at or below it is still to be committed.
	CommittedThrough(ctx context.Context) (int64, error)

	LatestCheckpoint(ctx context.Context) (Checkpoint, error)
	// AddCheckpoint does nothing if its number is taken.
	AddCheckpoint(ctx context.Context, checkpoint Checkpoint) error
	// Tally counts the newly sealed entries for the charts, and says about how many those were.
	Tally(ctx context.Context) (entries int64, err error)
	// CheckpointBefore is the latest that is older than a time, and no later than a number.
	CheckpointBefore(ctx context.Context, at time.Time, most int64) (Checkpoint, error)
	// ReadChain has read see the log as it stands at one moment.
	ReadChain(ctx context.Context, read func(Chain) error) error

	Start(ctx context.Context) (Start, error)
	CutStart(ctx context.Context, start Start) error
	// EraseArguments erases some of those in the log up to an entry, and in requests and runs that ended before a time.
	EraseArguments(ctx context.Context, through int64, before time.Time) (more bool, err error)

	Requests(ctx context.Context, filter gate.Filter) ([]domain.Request, error)
	Facts(ctx context.Context, id domain.RequestID) (facts.Facts, error)
	// CheckpointsOver lists those that seal the signatures given in a period, and the latest.
	CheckpointsOver(ctx context.Context, from, before time.Time) ([]Checkpoint, error)
}

// Chain is the log at one moment.
type Chain interface {
	Start(ctx context.Context) (Start, error)
	Checkpoints(ctx context.Context, after int64, limit int) ([]Checkpoint, error)
	Records(ctx context.Context, filter Filter) ([]Record, error)
}

// Service reads, seals and checks the log.
type Service struct {
	Signer
	store     Store
	workspace *workspace.Service
	now       func() time.Time
	formers   []FormerKey
}

// New makes the service.
func New(
	store Store,
	workspace *workspace.Service,
	secrets secret.Key,
	now func() time.Time,
	formers ...FormerKey,
) *Service {
	return &Service{SignerOf(secrets), store, workspace, now, formers}
}

// SignerOf gives a secret key's.
func SignerOf(secrets secret.Key) Signer {
	return Signer{ed25519.NewKeyFromSeed(secrets.Derive("signatures"))}
}

// Signer is the deployment's own signing key, which comes from its secret key and is never in the database.
type Signer struct{ key ed25519.PrivateKey }

// PublicKey is what its signatures are checked with.
func (s Signer) PublicKey() string { return hex.EncodeToString(s.key[ed25519.SeedSize:]) }

// Signed is a signature with the key that made it.
type Signed struct {
	Key       string `json:"key"`
	Signature string `json:"signature"`
}

func (s Signer) sign(text string) Signed {
	return Signed{s.PublicKey(), hex.EncodeToString(ed25519.Sign(s.key, []byte(text)))}
}

func (s Signed) covers(text string) bool {
	key, _ := hex.DecodeString(s.Key) // what is left of a broken one fails below
	signature, _ := hex.DecodeString(s.Signature)
	return len(key) == ed25519.PublicKeySize && ed25519.Verify(key, []byte(text), signature)
}

// Record is an entry as the log has it.
type Record struct {
	Seq int64
	domain.Entry
	ArgsHash string // once its arguments have been erased
}

// Filter picks entries. Each part that is set must hold.
type Filter struct {
	After, Through int64
	Kind           domain.EntryKind
	Event          string
	Person         domain.Email
	Agent          domain.AgentName
	Tool           domain.ToolName
	Call           domain.RequestID
	From, Before   time.Time
	NewestFirst    bool
	HashesOnly     bool // will do in place of arguments
	Limit          int
}

// Records lists entries. Someone who is limited to some modules gets nothing that is said of the others' calls.
func (s *Service) Records(ctx context.Context, actor domain.Actor, filter Filter) ([]Record, error) {
	snapshot, err := s.workspace.For(ctx, actor, domain.RightToLog)
	if err != nil {
		return nil, err
	}
	records, err := s.store.Records(ctx, filter)
	for i, r := range records {
		if r.Tool != "" && !snapshot.Acting(actor).Uses(r.Tool.Module()) {
			records[i].Args = nil
			records[i].ArgsHash = ""
			records[i].Message = ""
			records[i].Run = ""
			records[i].Surroundings = domain.Surroundings{}
		}
	}
	return records, err
}

func (r Record) argsHash() string {
	if r.Args != nil {
		return secret.Hash(string(r.Args))
	}
	return r.ArgsHash
}

// hash is of all that the entry says. It has the arguments only by their own hash, so that they can be erased.
func (r Record) hash() [sha256.Size]byte {
	text := make([]byte, 0, 512)
	fields := []string{
		strconv.FormatInt(r.At.UnixMicro(), 10),
		string(r.Kind),
		r.Event,
		string(r.Actor.Person),
		string(r.Actor.Key),
		string(r.Actor.Via),
		r.Actor.Address,
		r.Message,
		string(r.Call),
		string(r.Agent),
		r.Run,
		string(r.Tool),
		string(r.Class),
		string(r.Reason),
		string(r.Rule),
		r.argsHash(),
		strconv.FormatBool(r.Tainted),
		string(r.Before),
		string(r.After),
	}
	if r.Surroundings != (domain.Surroundings{}) { // entries were sealed before there were folders
		fields = append(fields, r.Cwd, r.Project)
	}
	if claims := r.ClaimsText(); claims != "" {
		fields = append(fields, claims)
	}
	if r.Trace != "" {
		fields = append(fields, "trace "+r.Trace)
	}
	for _, field := range fields {
		text = append(append(strconv.AppendInt(text, int64(len(field)), 10), ':'), field...)
	}
	return sha256.Sum256(text)
}

// MarshalJSON writes a line of the export. JSON inside it stays the text that it is.
func (r Record) MarshalJSON() ([]byte, error) {
	line := exact.Value{}.With("seq", exact.Value{Kind: exact.Number, Text: strconv.FormatInt(r.Seq, 10)})
	for field := range slices.Chunk([]string{
		"at", r.At.UTC().Format(time.RFC3339Nano), "kind", string(r.Kind), "event", r.Event,
		"person", string(r.Actor.Person), "key", string(r.Actor.Key), "via", string(r.Actor.Via), "address", r.Actor.Address, "message", r.Message,
		"call", string(r.Call), "agent", string(r.Agent), "run", r.Run, "tool", string(r.Tool), "class", string(r.Class), "reason", string(r.Reason),
		"rule", string(r.Rule), "args", string(r.Args), "args_sha256", r.argsHash(), "before", string(r.Before), "after", string(r.After),
		"cwd", r.Cwd, "project", r.Project, "machine", r.ClaimsText(), "trace_id", r.Trace,
	}, 2) {
		if field[1] != "" {
			line.Fields = append(line.Fields, exact.Field{Name: field[0], Value: exact.Text(field[1])})
		}
	}
	if r.Confined {
		line = line.With("confined", exact.Value{Kind: exact.Bool, Text: "true"})
	}
	return line.With("tainted", exact.Value{Kind: exact.Bool, Text: strconv.FormatBool(r.Tainted)}).MarshalJSON()
}
