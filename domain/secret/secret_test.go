package secret

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyTheSameKeyOpensASeal(t *testing.T) {
	key, err := ParseKey(GenerateKey() + "\r\n")
	require.NoError(t, err)
	secrets := map[string]string{"Authorization": "Bearer sesame"}
	opened, err := key.Open(key.Seal(secrets))
	require.NoError(t, err)
	assert.Equal(t, secrets, opened)

	_, err = Key{}.Open(key.Seal(secrets))
	require.ErrorContains(t, err, "another secret key")
	_, err = ParseKey("c2hvcnQ=")
	require.ErrorContains(t, err, "32 bytes")
}
