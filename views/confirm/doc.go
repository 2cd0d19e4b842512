// Package confirm draws the pages that ask before a removal, or a save that loosens something.
package confirm
