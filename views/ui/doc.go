// Package ui has what every page is made of: the frame, forms, and small components.
package ui
