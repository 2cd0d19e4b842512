// Package notices draws the pages for each person's notices, and where they hear of them.
package notices
