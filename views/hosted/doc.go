// Package hosted draws the pages for hosted agents' work: chats, runs, tasks, pipelines, schedules and memories.
package hosted
