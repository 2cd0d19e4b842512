// Package account draws the pages for signing in, and each person's own account.
package account
