package audit

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/countersign/countersign/domain/secret"
)

// Evidence is what an export that verifies holds.
type Evidence struct {
	From, Before     time.Time
	Requests, Erased int
	Checkpoints      int
	Key              string
}

// readLine is what is kept of a line until the manifest comes.
type readLine struct {
	hash   string
	erased bool
	fault  error // that the line has by itself
}

// VerifyEvidence checks an export with no server, and names the first thing that is wrong with it.
func VerifyEvidence(export io.Reader) (found Evidence, err error) {
	const longestLine = 1 << 30
	var lines []readLine
	var list, signature []byte // the last two
	scanner := bufio.NewScanner(export)
	for scanner.Buffer(nil, longestLine); scanner.Scan(); {
		if len(scanner.Bytes()) == 0 {
			continue
		}
		if list != nil {
			lines = append(lines, checkLine(list))
		}
		list = signature
		signature = slices.Clone(scanner.Bytes())
	}
	if err := scanner.Err(); err != nil {
		return found, err
	}
	listed, key, err := checkManifest(list, signature)
	if err != nil {
		return found, err
	}
	found = Evidence{From: listed.From, Before: listed.Before, Key: key}
	for i, wanted := range listed.Lines {
		if err := compareLine(listed.Lines, lines, i); err != nil {
			return found, err
		}
		if wanted.Request == "" {
			found.Checkpoints++
		} else if found.Requests++; lines[i].erased {
			found.Erased++
		}
	}
	if len(lines) > len(listed.Lines) {
		return found, fmt.Errorf("line %d was put in later", len(listed.Lines)+1)
	}
	return found, nil
}

func checkManifest(line, signatureLine []byte) (list manifest, key string, err error) {
	var signed Signed
	_ = json.Unmarshal(signatureLine, &signed) // what is unreadable is not as it was written, below
	written, _ := json.Marshal(Signed{strings.ToLower(signed.Key), strings.ToLower(signed.Signature)})
	switch {
	case !bytes.Equal(written, signatureLine):
		return list, "", errors.New(
			"its last line is not the signature that an export ends with: it was changed, or the end was cut off",
		)
	case !signed.covers(statementOf(line)):
		return list, "", errors.New("the manifest or its signature, in the last two lines, was changed")
	case json.Unmarshal(line, &list) != nil || list.Version != 1:
		return list, "", errors.New("it is no export of a version that this program knows")
	}
	return list, signed.Key, nil
}

func compareLine(listed []listedLine, lines []readLine, at int) error {
	wanted := listed[at]
	name := fmt.Sprintf("request %s", wanted.Request)
	if wanted.Request == "" {
		name = fmt.Sprintf("checkpoint %d", wanted.Checkpoint)
	}
	standsAt := slices.IndexFunc(
		lines[min(at, len(lines)):], func(line readLine) bool { return line.hash == wanted.Hash },
	)
	switch {
	case standsAt == 0 && lines[at].fault != nil:
		return fmt.Errorf("%s, on line %d, does not hold: %w", name, at+1, lines[at].fault)
	case standsAt == 0:
		return nil
	case at >= len(lines):
		return fmt.Errorf("%s was left out", name)
	}
	isListed := slices.ContainsFunc(listed[at:], func(line listedLine) bool { return line.Hash == lines[at].hash })
	switch {
	case standsAt > 0 && isListed:
		return fmt.Errorf("%s was moved from line %d", name, at+1)
	case standsAt > 0:
		return fmt.Errorf("line %d was put in later", at+1)
	case isListed:
		return fmt.Errorf("%s was left out", name)
	default:
		return fmt.Errorf("%s, on line %d, was changed", name, at+1)
	}
}

// checkLine checks the signatures inside a line: the deployment's, and those of passkeys.
func checkLine(text []byte) readLine {
	line := readLine{hash: secret.Hash(string(text))}
	var request signedRequest
	var checkpoint Checkpoint
	line.fault = errors.Join(json.Unmarshal(text, &request), json.Unmarshal(text, &checkpoint))
	switch {
	case line.fault != nil:
	case request.Receipt != nil:
		_, line.fault = request.Receipt.Verify()
	case request.Request != "":
		line.erased = true
	case !checkpoint.covers(checkpoint.statement()):
		line.fault = errors.New("its signature is not valid")
	}
	return line
}
