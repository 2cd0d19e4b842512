package account

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"slices"

	"github.com/go-webauthn/webauthn/protocol"
	"github.com/go-webauthn/webauthn/protocol/webauthncose"

	"github.com/countersign/countersign/domain/secret"
)

// ChallengeFor is what a passkey signs for a request.
// The digest is of that request alone, so its signature is good for no other.
func ChallengeFor(digest string) string {
	return base64.RawURLEncoding.EncodeToString([]byte("countersign sign " + digest))
}

// Proof is a passkey's signature, with all that it takes to check it.
type Proof struct {
	PublicKey         []byte `json:"public_key"` // as COSE has it
	AuthenticatorData []byte `json:"authenticator_data"`
	ClientData        []byte `json:"client_data"`
	Signature         []byte `json:"signature"`
}

// Check needs no server. It says which passkey signed the digest, and at which site.
func (p Proof) Check(digest string) (fingerprint, origin string, err error) {
	var client protocol.CollectedClientData
	var device protocol.AuthenticatorData
	key, err := webauthncose.ParsePublicKey(p.PublicKey)
	if err := cmp.Or(err, json.Unmarshal(p.ClientData, &client), device.Unmarshal(p.AuthenticatorData)); err != nil {
		return "", "", errors.New("its passkey signature cannot be read")
	}
	clientHash := sha256.Sum256(p.ClientData)
	valid, _ := webauthncose.VerifySignature(key, slices.Concat(p.AuthenticatorData, clientHash[:]), p.Signature)
	if !valid || !device.Flags.HasUserVerified() {
		return "", "", errors.New("its passkey signature is not valid")
	}
	if client.Type != protocol.AssertCeremony || client.Challenge != ChallengeFor(digest) {
		return "", "", errors.New("its passkey signature is for another call")
	}
	return fingerprintOf(p.PublicKey), client.Origin, nil
}

func fingerprintOf(publicKey []byte) string { return secret.Hash(string(publicKey))[:32] }
