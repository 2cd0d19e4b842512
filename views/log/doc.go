// Package log draws the pages for the log, and its exports.
package log
