package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAShortStorm(t *testing.T) {
	program := os.Getenv("TEST_PROGRAM")
	if program == "" {
		program = filepath.Join(t.TempDir(), "countersign")
		built, err := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-w", "-o", program, "../countersign").
			CombinedOutput()
		require.NoError(t, err, "%s", built)
	}
	assert.NoError(t, withRig(t.Context(), program, (&chaosCommand{Requests: 100, Faults: 10, Seed: 1}).Run))
}
