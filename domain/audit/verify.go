package audit

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/countersign/countersign/domain/secret"
)

// Report is what a log that verifies holds.
type Report struct {
	Entries, Erased, Checkpoints int64
	Redacted                     int64 // entries from which an erasure has taken other words
	Unsealed                     int
	RemovedThrough               int64 // by retention
}

type verifier struct {
	Chain
	Report
	trusts   func(key string, seq int64) bool
	replaced map[replacement]string // the hash that an erasure has put in the place of another
	kept     []Checkpoint
	last     Start // the checkpoint that has been reached
}

// Verify checks the whole chain, and names the first fault.
// It trusts this deployment's key, its former keys up to their rotation, and those of the kept checkpoints.
func (s *Service) Verify(ctx context.Context, kept []Checkpoint) (Report, error) {
	v := verifier{kept: slices.Clone(kept)}
	v.trusts = func(key string, seq int64) bool {
		if slices.ContainsFunc(s.formers, func(former FormerKey) bool { return former.Key == key }) {
			return s.signedAsItsOwn(key, seq)
		}
		return key == s.PublicKey() || slices.ContainsFunc(kept, func(c Checkpoint) bool { return c.Key == key })
	}
	for _, former := range s.formers {
		v.kept = append(v.kept, former.Last)
	}
	for _, checkpoint := range kept {
		if !checkpoint.covers(checkpoint.statement()) {
			return Report{}, fmt.Errorf(
				"the kept checkpoint %d has been changed: its signature is not valid", checkpoint.Number,
			)
		}
	}
	err := s.store.ReadChain(ctx, func(chain Chain) error { v.Chain = chain; return v.walk(ctx) })
	return v.Report, err
}

func (v *verifier) walk(ctx context.Context) (err error) {
	v.last, err = v.Start(ctx)
	if err != nil {
		return err
	}
	if err := v.readRedactions(ctx); err != nil {
		return err
	}
	v.RemovedThrough = v.last.Through
	if v.last != (Start{}) && (!v.last.covers(v.last.statement()) || !v.trusts(v.last.Key, v.last.Through)) {
		return fmt.Errorf(
			"the entries up to %d were removed, and not by retention with this secret key", v.last.Through,
		)
	}
	for {
		page, err := v.Chain.Checkpoints(ctx, v.last.Number, 100)
		if err != nil {
			return err
		}
		if len(page) == 0 {
			return v.checkEnd(ctx)
		}
		for _, checkpoint := range page {
			if err := v.checkLink(checkpoint); err != nil {
				return err
			}
			if err := v.checkEntries(ctx, checkpoint); err != nil {
				return err
			}
			v.last = Start{Number: checkpoint.Number, Through: checkpoint.Through, Hash: checkpoint.hash()}
			v.Report.Checkpoints++
		}
	}
}

func (v *verifier) checkLink(c Checkpoint) error {
	switch {
	case c.Number != v.last.Number+1:
		return fmt.Errorf(
			"checkpoint %d was removed, so nothing vouches for entry %d", v.last.Number+1, v.last.Through+1,
		)
	case !c.covers(c.statement()),
		c.Entries != secret.Hash(string(c.Leaves)),
		c.Previous != v.last.Hash,
		c.After != v.last.Through:
		return fmt.Errorf("checkpoint %d was changed, so nothing vouches for entry %d", c.Number, v.last.Through+1)
	case !v.trusts(c.Key, c.Through):
		return fmt.Errorf("checkpoint %d, from entry %d on, is signed with another secret key than this one: "+
			"use the server's, or pass a checkpoint that you kept from that key", c.Number, c.After+1)
	case slices.ContainsFunc(v.kept, func(kept Checkpoint) bool { return kept.Number == c.Number && kept.hash() != c.hash() }):
		return fmt.Errorf(
			"checkpoint %d is not the one that was kept: the log was cut or rewritten at or before entry %d",
			c.Number,
			c.Through,
		)
	}
	return nil
}

func (v *verifier) checkEntries(ctx context.Context, c Checkpoint) error {
	records, err := v.Records(ctx, Filter{After: c.After, Through: c.Through, Limit: maxSealed + 1})
	if err != nil {
		return err
	}
	for leaf := range slices.Chunk(c.Leaves, leafSize) {
		seq := int64(binary.BigEndian.Uint64(leaf))
		sealed := func(r Record) bool { hash := r.hash(); return bytes.Equal(hash[:], leaf[8:]) }
		switch {
		case len(records) > 0 && records[0].Seq < seq:
			return fmt.Errorf("entry %d was put in later", records[0].Seq)
		case len(records) > 0 && records[0].Seq == seq && sealed(records[0]):
		case len(records) > 0 && records[0].Seq == seq && v.isRedactionOf(leaf[8:], records[0]):
			v.Redacted++
		case slices.ContainsFunc(records, sealed):
			return fmt.Errorf(
				"entry %d was reordered: it now has the number %d",
				seq,
				records[slices.IndexFunc(records, sealed)].Seq,
			)
		case len(records) == 0 || records[0].Seq > seq:
			return fmt.Errorf("entry %d was removed", seq)
		default:
			return fmt.Errorf("entry %d was changed", seq)
		}
		v.Entries++
		if records[0].ArgsHash != "" {
			v.Erased++
		}
		records = records[1:]
	}
	return nil
}

func (v *verifier) checkEnd(ctx context.Context) error {
	for _, kept := range v.kept {
		if kept.Number > v.last.Number {
			return fmt.Errorf(
				"the end was cut off: the kept checkpoint reaches entry %d, and the chain stops after entry %d",
				kept.Through,
				v.last.Through,
			)
		}
	}
	rest, err := v.Records(ctx, Filter{After: v.last.Through, HashesOnly: true, Limit: 100_000})
	v.Unsealed = len(rest)
	return err
}
