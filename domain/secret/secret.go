// Package secret seals what must be stored and used again, and hashes what must only be recognised.
package secret

import (
	"cmp"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"strings"
)

const keySize = 32

// Key is a deployment's secret key, which its replicas share.
type Key struct {
	bytes [keySize]byte
	first [keySize]byte // the deployment's first key, unless that is this one
}

// Lasting is the key for what a rotation must leave the same. That is the deployment's first.
func (k Key) Lasting() Key { return Key{bytes: cmp.Or(k.first, k.bytes)} }

// Following gives the key as the successor of an earlier one.
func (k Key) Following(earlier Key) Key { return Key{k.bytes, earlier.Lasting().bytes} }

// String keeps the key out of messages.
func (Key) String() string { return "a secret key" }

// GenerateKey returns a new key, in the form that ParseKey reads.
func GenerateKey() string {
	var key Key
	_, _ = rand.Read(key.bytes[:]) // documented never to fail
	return key.Text()
}

// Text is what ParseKey reads.
func (k Key) Text() string { return base64.StdEncoding.EncodeToString(k.bytes[:]) }

// ParseKey reads 32 bytes of base64.
func ParseKey(text string) (Key, error) {
	bytes, err := base64.StdEncoding.DecodeString(strings.TrimSpace(text))
	if err != nil || len(bytes) != keySize {
		return Key{}, errors.New("the secret key must be 32 bytes in base64, as `openssl rand -base64 32` prints")
	}
	return Key{bytes: [keySize]byte(bytes)}, nil
}

// Derive returns a key for one purpose, which tells nothing about the others.
func (k Key) Derive(purpose string) []byte {
	return must(hkdf.Key(sha256.New, k.bytes[:], nil, "countersign "+purpose, keySize))
}

// Sealed is a set of named secrets, encrypted. The zero Sealed is the empty set.
type Sealed string

// Mask lets the log tell that the secrets changed, and no more.
func (s Sealed) Mask() string { return "secret " + Hash(string(s))[:8] }

// MarshalJSON writes the mask.
func (s Sealed) MarshalJSON() ([]byte, error) { return json.Marshal(s.Mask()) }

// Seal encrypts a set of secrets.
func (k Key) Seal(secrets map[string]string) Sealed {
	if len(secrets) == 0 {
		return ""
	}
	return Sealed(
		base64.StdEncoding.EncodeToString(k.cipher("sealed secrets").Seal(nil, nil, must(json.Marshal(secrets)), nil)),
	)
}

// SealOne encrypts a single secret. An empty one is the empty set.
func (k Key) SealOne(secret string) Sealed {
	if secret == "" {
		return ""
	}
	return k.Seal(map[string]string{Only: secret})
}

// Only is the name of the secret in a set of one.
const Only = "secret"

// OpenOne decrypts what SealOne made.
func (k Key) OpenOne(sealed Sealed) (string, error) {
	secrets, err := k.Open(sealed)
	return secrets[Only], err
}

// Open decrypts what Seal made.
func (k Key) Open(sealed Sealed) (secrets map[string]string, err error) {
	if sealed == "" {
		return nil, nil
	}
	encrypted, err := base64.StdEncoding.DecodeString(string(sealed))
	if err != nil {
		return nil, err
	}
	plain, err := k.cipher("sealed secrets").Open(nil, nil, encrypted, nil)
	if err != nil {
		return nil, errors.New(
			"its secrets were stored under another secret key: " +
				"set COUNTERSIGN_SECRET_KEY to that key, or apply them again",
		)
	}
	err = json.Unmarshal(plain, &secrets)
	return secrets, err
}

func (k Key) cipher(purpose string) cipher.AEAD {
	return must(cipher.NewGCMWithRandomNonce(must(aes.NewCipher(k.Derive(purpose)))))
}

// Wrap makes a token that others carry for us, and can neither read nor change.
// A token of one type is never taken for another.
func Wrap[T Wrapped](k Key, content T) string {
	return base64.RawURLEncoding.EncodeToString(
		k.cipher(content.Purpose()).Seal(nil, nil, must(json.Marshal(content)), nil),
	)
}

// Unwrap reads what Wrap made.
func Unwrap[T Wrapped](k Key, token string) (content T, genuine bool) {
	encrypted, _ := base64.RawURLEncoding.DecodeString(token) // what is left of a broken one does not open
	plain, err := k.cipher(content.Purpose()).Open(nil, nil, encrypted, nil)
	return content, err == nil && json.Unmarshal(plain, &content) == nil
}

// Wrapped is what a token holds.
type Wrapped interface {
	// Purpose keeps the tokens of one type apart, and must never change.
	Purpose() string
}

// NewToken returns an unguessable text for a key, link, session or ID.
func NewToken() string { return strings.ToLower(rand.Text()) }

// Hash is what gets stored of a token. Tokens are random, so a fast hash is enough.
func Hash(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}

// CodeOf is the start of a hash, for a person to compare on two screens.
func CodeOf(hash string) string { return strings.ToUpper(hash[:4] + "-" + hash[4:8]) }

// must is for calls that fail only on sizes or types, which are fixed in this file.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
