// Package queue draws the pages for the queue: its lists, its cards, and the answers to them.
package queue
