// Package modules draws the pages for modules, connectors and their tools.
package modules
