package domain

// PipelineName identifies a pipeline.
type PipelineName string

// Pipeline is agents' steps, with gates between them.
type Pipeline struct {
	Name        PipelineName   `json:"name"`
	Description string         `json:"description,omitempty"`
	Steps       []PipelineStep `json:"steps"`
}

// PipelineStep is an agent's step or, with no agent, a gate.
type PipelineStep struct {
	Agent   AgentName `json:"agent,omitempty"`
	Prompt  string    `json:"prompt,omitempty"`
	Plan    bool      `json:"plan,omitempty"`
	Passers []Email   `json:"passers,omitempty"` // the steps behind a gate run as whichever of them passes it
}

// IsGate reports whether the step waits for a person.
func (s PipelineStep) IsGate() bool { return s.Agent == "" }
