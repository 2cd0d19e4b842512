package secret

import "regexp"

// The shortest that Seal or Wrap makes has a nonce and a tag.
var encrypted = regexp.MustCompile(`[A-Za-z0-9+/]{38,}={0,2}`)

// Reseal puts whatever the key has sealed in a text under the next, and leaves the rest as it is.
func (k Key) Reseal(text string, next Key) string {
	return encrypted.ReplaceAllStringFunc(text, func(found string) string {
		if secrets, err := k.Open(Sealed(found)); err == nil {
			return string(next.Seal(secrets))
		}
		return found
	})
}

// Rewrap does the same for a token.
func Rewrap[T Wrapped](k Key, token string, next Key) string {
	if content, genuine := Unwrap[T](k, token); genuine {
		return Wrap(next, content)
	}
	return token
}
