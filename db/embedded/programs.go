package embedded

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"log/slog"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	embeddedpostgres "github.com/fergusstrange/embedded-postgres/v2"
)

const oldestMajor = 14

// findPrograms returns a folder with postgres and initdb. A cluster's files fit one major
// version only; for a new cluster, whose major is empty, any that is recent enough will do.
func findPrograms(ctx context.Context, major string) (string, error) {
	var installed []string
	for _, dir := range likelyFolders(ctx) {
		found := majorOf(ctx, dir, "postgres")
		if strconv.Itoa(found) == major || major == "" && found >= oldestMajor {
			return dir, nil
		}
		if found > 0 {
			installed = append(installed, fmt.Sprintf("%d in %s", found, dir))
		}
	}
	dir, err := download(ctx, cmp.Or(major, "18"))
	if err == nil {
		return dir, nil
	}
	if major == "" {
		return "", fmt.Errorf("PostgreSQL %d or later is not installed, and cannot be fetched (%w): "+
			"install it (apt install postgresql, or brew install postgresql@17), or pass --database-url", oldestMajor, err)
	}
	return "", fmt.Errorf(
		"this data folder needs PostgreSQL %s, which is not installed (found: %s) and cannot be fetched (%w): "+
			"install that version. To move to a newer one, run “countersign backup” with it, "+
			"and restore into an empty folder",
		major,
		cmp.Or(strings.Join(slices.Compact(slices.Sorted(slices.Values(installed))), ", "), "none"),
		err,
	)
}

// Client finds the oldest installed copy of a program such as pg_dump that will do for a server of this major version.
func Client(ctx context.Context, program string, major int) (path string, err error) {
	folders := likelyFolders(ctx)
	oldest := math.MaxInt
	if onPath, err := exec.LookPath(program); err == nil {
		folders = append(folders, filepath.Dir(onPath))
	}
	for _, dir := range folders {
		if found := majorOf(ctx, dir, program); found >= major && found < oldest {
			path = filepath.Join(dir, program)
			oldest = found
		}
	}
	if path == "" {
		return "", fmt.Errorf(
			"this needs %s %d or later, which is not installed (apt install postgresql-client)",
			program,
			major,
		)
	}
	return path, nil
}

func likelyFolders(ctx context.Context) (folders []string) {
	if onPath, err := exec.LookPath("postgres"); err == nil {
		if program, err := filepath.EvalSymlinks(onPath); err == nil {
			folders = append(folders, filepath.Dir(program))
		}
	}
	if bindir, err := exec.CommandContext(ctx, "pg_config", "--bindir").Output(); err == nil {
		folders = append(folders, strings.TrimSpace(string(bindir)))
	}
	for _, pattern := range []string{
		"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/usr/libexec/postgresql*", "/usr/local/pgsql/bin",
		"/opt/homebrew/opt/postgresql*/bin", "/usr/local/opt/postgresql*/bin", "/Applications/Postgres.app/Contents/Versions/*/bin",
	} {
		matches, _ := filepath.Glob(pattern) // fails only on a malformed pattern
		folders = append(folders, matches...)
	}
	return folders
}

// majorOf is zero for a folder where the program does not work.
func majorOf(ctx context.Context, dir, program string) (major int) {
	version, _ := exec.CommandContext(ctx, filepath.Join(dir, program), "--version").Output()
	_, _ = fmt.Sscanf(string(version), program+" (PostgreSQL) %d", &major)
	return major
}

var pinned = map[string]embeddedpostgres.PostgresVersion{
	"15": embeddedpostgres.V15,
	"16": embeddedpostgres.V16,
	"17": embeddedpostgres.V17,
	"18": embeddedpostgres.V18,
}

func download(ctx context.Context, major string) (string, error) {
	version, available := pinned[major]
	if !available {
		return "", fmt.Errorf("there is no download of version %s", major)
	}
	var provider embeddedpostgres.DownloadProvider
	if os.Geteuid() == 0 {
		provider.CacheDir = "/var/cache/countersign" // the account that PostgreSQL runs as cannot enter root's home
	}
	slog.InfoContext(ctx, "PostgreSQL is not installed; using a downloaded copy", "version", version)
	installation, err := provider.Acquire(
		ctx, embeddedpostgres.BinaryRequest{Version: version, GOOS: runtime.GOOS, GOARCH: runtime.GOARCH},
	)
	if err != nil {
		return "", err
	}
	if provider.CacheDir != "" {
		err = openToEveryone(provider.CacheDir)
	}
	// The lease only keeps the library's own clean-up away, which Countersign never calls.
	return filepath.Join(installation.Dir, "bin"), cmp.Or(err, installation.Release())
}

func openToEveryone(dir string) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() == fs.ModeSymlink {
			return err
		}
		return os.Chmod(path, 0o755)
	})
}
