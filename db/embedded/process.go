package embedded

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
)

// On Linux the cluster's folder is reached through an open descriptor. That works where its path would not:
// below a folder that only root may enter, or longer than the 107 bytes that a socket's name may have.
func (c *Cluster) homeForServer() string {
	if runtime.GOOS == "linux" {
		return "/proc/self/fd/3"
	}
	return c.home.Name()
}

func (c *Cluster) homeForClients() string {
	if runtime.GOOS == "linux" {
		return fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), c.home.Fd())
	}
	return c.home.Name()
}

func (c *Cluster) path(parts ...string) string {
	return filepath.Join(append([]string{c.home.Name()}, parts...)...)
}

// launch starts PostgreSQL, which inherits the lock that says so.
func (c *Cluster) launch(ctx context.Context, running *os.File) error {
	major, err := os.ReadFile(c.path("data", "PG_VERSION"))
	isNew := errors.Is(err, fs.ErrNotExist)
	if err != nil && !isNew {
		return err
	}
	programs, err := findPrograms(ctx, strings.TrimSpace(string(major)))
	if err != nil {
		return err
	}
	account, err := c.account()
	if err != nil {
		return err
	}
	command := func(program string, args ...string) *exec.Cmd {
		cmd := exec.CommandContext(context.WithoutCancel(ctx), filepath.Join(programs, program), args...)
		cmd.Dir = "/"
		cmd.Env = []string{"LC_ALL=C", "PATH=/usr/bin:/bin"}
		cmd.ExtraFiles = []*os.File{c.home, running}
		// In a session of its own it outlives a Ctrl-C for as long as calls need to finish.
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: account}
		return cmd
	}
	if isNew {
		if err := c.create(command); err != nil {
			return err
		}
	}
	return c.serve(
		command(
			"postgres",
			"-D",
			c.homeForServer()+"/data",
			"-k",
			c.homeForServer(),
			"-p",
			"5432",
			"-c",
			"listen_addresses=",
		),
	)
}

// create works beside the final folder, so that a crash leaves no half-made cluster.
func (c *Cluster) create(command func(string, ...string) *exec.Cmd) error {
	if err := os.RemoveAll(c.path("new")); err != nil {
		return err
	}
	// Trust is safe: there is no TCP port, and only the owner of the folder can reach the socket.
	initdb := command(
		"initdb",
		"-D",
		c.homeForServer()+"/new",
		"-U",
		superuser,
		"--auth=trust",
		"--encoding=UTF8",
		"--locale=C",
	)
	if output, err := initdb.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, output)
	}
	if err := os.Rename(c.path("new"), c.path("data")); err != nil {
		return err
	}
	return c.home.Sync()
}

func (c *Cluster) serve(postgres *exec.Cmd) error {
	// No process of this cluster lives. After a crash these may name another that has the same ID by now.
	for _, stale := range []string{c.path("data", "postmaster.pid"), c.path(".s.PGSQL.5432.lock")} {
		if err := os.RemoveAll(stale); err != nil {
			return err
		}
	}
	log, err := os.OpenFile(c.logPath(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	postgres.Stdout = log
	postgres.Stderr = log
	err = postgres.Start()
	if err == nil {
		go func() { _ = postgres.Wait() }() // its log says why it ended
	}
	return errors.Join(err, log.Close())
}

// account is whom PostgreSQL runs as: nil for this program's own, unless that is root, which PostgreSQL refuses.
func (c *Cluster) account() (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	info, err := c.home.Stat()
	if err != nil {
		return nil, err
	}
	if owner := info.Sys().(*syscall.Stat_t); owner.Uid != 0 {
		return &syscall.Credential{Uid: owner.Uid, Gid: owner.Gid}, nil
	}
	account, err := user.Lookup("postgres")
	if err != nil {
		account, err = user.Lookup("nobody")
		if err != nil {
			return nil, errors.New(
				"PostgreSQL refuses to run as root, and there is no account named postgres or nobody: " +
					"run Countersign as another user",
			)
		}
	}
	uid, _ := strconv.Atoi(account.Uid) // decimal on every Unix
	gid, _ := strconv.Atoi(account.Gid)
	// All of it, since a folder that root has copied or unpacked is root's throughout.
	err = filepath.WalkDir(c.home.Name(), func(path string, _ fs.DirEntry, err error) error {
		return errors.Join(err, os.Lchown(path, uid, gid))
	})
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, err
}

func (c *Cluster) shutDown(ctx context.Context) error {
	if running, err := c.running(); !running {
		return err
	}
	pidFile, err := os.ReadFile(c.path("data", "postmaster.pid"))
	if err != nil {
		return err
	}
	var pid int
	if _, err := fmt.Sscan(string(pidFile), &pid); err != nil || pid <= 1 {
		return fmt.Errorf("%s names no process", c.path("data", "postmaster.pid"))
	}
	if err := syscall.Kill(pid, syscall.SIGINT); err != nil && !errors.Is(err, syscall.ESRCH) {
		// PostgreSQL's fast shutdown
		return err
	}
	stopped, err := c.lock(ctx, "running.lock", syscall.LOCK_EX)
	if err != nil {
		return err
	}
	return stopped.Close()
}

func (c *Cluster) logPath() string { return filepath.Join(c.dir, "postgres.log") }

func (c *Cluster) endOfLog() string {
	log, err := os.ReadFile(c.logPath())
	if err != nil {
		return err.Error()
	}
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	return strings.Join(lines[max(0, len(lines)-5):], "\n")
}
