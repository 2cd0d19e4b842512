// Package static holds the style sheets, scripts and icons that pages use.
package static

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"sync"
)

// Files are served below Prefix.
//
//go:embed *.css *.js *.svg *.png *.json htmx
var Files embed.FS

// Prefix changes whenever any file does, so that browsers may keep them for good.
var Prefix = sync.OnceValue(func() string {
	sum := sha256.New()
	// embedded files cannot fail to be read
	_ = fs.WalkDir(Files, ".", func(path string, _ fs.DirEntry, _ error) error {
		content, _ := Files.ReadFile(path)
		sum.Write(content)
		return nil
	})
	return fmt.Sprintf("/static/%.5x/", sum.Sum(nil))
})

// URL is where a file is served.
func URL(name string) string { return Prefix() + name }
