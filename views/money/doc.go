// Package money draws the pages for what was paid, who signs for money, and the caps.
package money
