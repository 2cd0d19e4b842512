package policy

import (
	"path"
	"regexp"
	"strings"
)

// foreignPath matches what servers resolve in ways that path.Clean does not know:
// backslashes, drive letters, URLs, and a NUL that ends the name early.
var foreignPath = regexp.MustCompile(`[\\\x00]|^[A-Za-z][A-Za-z0-9+.-]*:/`)

// isUnder works on names alone. It cannot see symbolic links on the tool's machine.
func isUnder(file, folder string) truth {
	if foreignPath.MatchString(file) || anchorOf(file) != anchorOf(folder) {
		return unclear
	}
	file, folder = path.Clean(file), path.Clean(folder)
	if file == folder {
		return yes
	}
	rest, inside := file, true
	if folder != "." {
		rest, inside = strings.CutPrefix(file, strings.TrimSuffix(folder, "/")+"/")
	}
	return truthOf(inside && rest != ".." && !strings.HasPrefix(rest, "../"))
}

// anchorOf is where a path starts from: the root, a home folder, or wherever the tool happens to be.
func anchorOf(name string) string {
	if strings.HasPrefix(name, "/") || strings.HasPrefix(name, "~") {
		return name[:1]
	}
	return ""
}
