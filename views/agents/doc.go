// Package agents draws the pages for agents and their skills.
package agents
