package domain

import "github.com/countersign/countersign/domain/secret"

// ModelName identifies a model connection.
type ModelName string

// ModelAPI is the wire format that a model connection speaks.
type ModelAPI string

// The model APIs.
const (
	APIAnthropic  ModelAPI = "anthropic"
	APIOpenAI     ModelAPI = "openai"            // Responses
	APICompatible ModelAPI = "openai-compatible" // Chat Completions
)

// ParseModelAPI reads a model API as a person types it.
func ParseModelAPI(text string) (ModelAPI, error) {
	return ParseChoice("model API", text, APIAnthropic, APIOpenAI, APICompatible)
}

// Model is a connection to a model provider.
type Model struct {
	Name  ModelName     `json:"name"`
	API   ModelAPI      `json:"api"`
	URL   string        `json:"url,omitempty"`
	Typed bool          `json:"typed,omitempty"` // the URL comes from a browser
	Key   secret.Sealed `json:"key,omitempty"`
}
