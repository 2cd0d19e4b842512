// Package briefing draws the pages for the Briefing, which shows what needs its reader.
package briefing
