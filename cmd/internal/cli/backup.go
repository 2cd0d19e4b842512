package cli

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/countersign/countersign/cmd/internal/server"
	"github.com/countersign/countersign/db"
	"github.com/countersign/countersign/db/embedded"
)

// A backup is a zip file with these two in it.
const keyInBackup, dumpInBackup = "secret.key", "database.dump"

type backupCommand struct {
	server.Location
	File string `arg:"" help:"The file to make. It holds the secret key, so keep it as safe as the server."`
}

func (cmd *backupCommand) Run(ctx context.Context, c Console) error {
	return cmd.UseExisting(ctx, func(s *server.Storage) (err error) {
		if len(s.Workspace.Cached().People) == 0 {
			return errors.New("there is nothing to back up here: check --data and --database-url")
		}
		if err := s.CheckSecretKey(ctx, false); err != nil {
			return err
		}
		file, err := os.OpenFile(cmd.File, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		if err := errors.Join(writeBackup(ctx, s, file), file.Sync(), file.Close()); err != nil {
			return errors.Join(err, os.Remove(cmd.File))
		}
		c.remark("Backed up to %s.", cmd.File)
		return nil
	})
}

func writeBackup(ctx context.Context, s *server.Storage, to io.Writer) error {
	archive := zip.NewWriter(to)
	key, err := archive.Create(keyInBackup)
	if err == nil {
		_, err = fmt.Fprintln(key, s.Secrets.Text())
	}
	if err != nil {
		return err
	}
	dump, err := archive.CreateHeader(&zip.FileHeader{Name: dumpInBackup}) // which is compressed already
	if err != nil {
		return err
	}
	return errors.Join(s.DB.Dump(ctx, dump), archive.Close())
}

type restoreCommand struct {
	server.Location
	File string `arg:"" help:"A backup."`
}

func (cmd *restoreCommand) Run(ctx context.Context, c Console) error {
	archive, err := zip.OpenReader(cmd.File)
	if err != nil {
		return fmt.Errorf("%s is no backup: %w", cmd.File, err)
	}
	defer func() { _ = archive.Close() }() // it was only read
	key, noKey := fs.ReadFile(archive, keyInBackup)
	dump, noDump := archive.Open(dumpInBackup)
	if err := cmp.Or(noKey, noDump); err != nil {
		return fmt.Errorf("%s is no backup: %w", cmd.File, err)
	}
	if err := cmd.AdoptKey(strings.TrimSpace(string(key))); err != nil {
		return err
	}
	return cmd.WithDatabase(ctx, func(url string, _ *embedded.Cluster) error {
		if err := db.Restore(ctx, url, dump); err != nil {
			return err
		}
		c.remark(
			"Restored. A request that is waiting here may have been signed and run after the backup was made: " +
				"check before you sign one.",
		)
		return nil
	})
}
