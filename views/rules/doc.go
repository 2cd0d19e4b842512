// Package rules draws the pages for rules, suggestions for more, and trying a call.
package rules
