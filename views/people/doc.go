// Package people draws the pages for people, their groups and their keys.
package people
