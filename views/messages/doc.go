// Package messages words a notice for the channels outside the console.
package messages
