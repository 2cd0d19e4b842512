package domain

import "github.com/countersign/countersign/domain/secret"

// ModelName identifies a model connection.
type ModelName string

// ModelAPI is the wire format that a model connection speaks.
type ModelAPI string

// ParseModelAPI reads a model API as a person types it.
func ParseModelAPI(text string) (ModelAPI, error) {
	return ParseChoice[ModelAPI]("model API", text, "anthropic", "openai", "openai-compatible")
}

// Model is a connection to a model provider.
type Model struct {
	Name ModelName     `json:"name"`
	API  ModelAPI      `json:"api"`
	URL  string        `json:"url,omitempty"`
	Key  secret.Sealed `json:"key,omitempty"`
}
