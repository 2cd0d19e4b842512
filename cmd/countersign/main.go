// Countersign is a gate and approvals queue for AI agents' tool calls.
package main

import "github.com/countersign/countersign/cmd/internal/cli"

func main() { cli.Main() }
