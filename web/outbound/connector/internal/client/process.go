package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Program is a server that we start.
type Program struct {
	Command []string
	Env     []string // all of its environment
	Dir     string
}

// Ended says how a server's program ended.
type Ended struct{ State *os.ProcessState }

func (e Ended) Error() string { return fmt.Sprintf("its program ended (%s)", e.State) }

// grace is how long a program gets to end by itself, and then again after SIGTERM.
const grace = time.Second

// process is a running program, with all that it starts in turn.
type process struct {
	command  *exec.Cmd
	input    *os.File
	inputEnd *os.File // the program's end of that pipe, in which we can see what it has not read
	outputs  []*os.File
	reading  sync.WaitGroup
	readErr  error
	dismiss  func() // its watchdog
	exited   chan struct{}
}

func start(program Program, readOutput func(io.Reader) error, readErrors func(io.Reader)) (*process, error) {
	p := &process{
		command: exec.CommandContext(context.Background(), program.Command[0], program.Command[1:]...),
		exited:  make(chan struct{}),
	}
	p.command.Env = program.Env
	p.command.Dir = program.Dir
	// A group of its own takes in what it starts in turn, and keeps a Ctrl-C from cutting a call short.
	p.command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	inputEnd, input, inErr := os.Pipe()
	output, outputEnd, outErr := os.Pipe()
	complaints, complaintsEnd, errErr := os.Pipe()
	defer closeAll(outputEnd, complaintsEnd)
	p.input = input
	p.inputEnd = inputEnd
	p.outputs = []*os.File{output, complaints}
	p.command.Stdin = inputEnd
	p.command.Stdout = outputEnd
	p.command.Stderr = complaintsEnd
	err := errors.Join(inErr, outErr, errErr)
	if err == nil {
		err = p.command.Start()
	}
	if err != nil {
		closeAll(input, inputEnd, output, complaints)
		return nil, whyNotStarted(program, err)
	}
	p.dismiss = watch(p.command.Process.Pid)
	p.reading.Go(func() { readErrors(complaints) })
	p.reading.Go(func() {
		p.readErr = readOutput(output)
		go p.stop() // with no output, it is of no more use
	})
	return p, nil
}

// whyNotStarted does not quote the command, which may hold a secret.
func whyNotStarted(program Program, err error) Fault {
	const cannot = "its program cannot be started: "
	if _, missing := os.Stat(cmp.Or(program.Dir, ".")); missing != nil {
		return cannot + "there is no such folder as its cwd names"
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return cannot + Fault(errno.Error())
	}
	return cannot + "it is not in Countersign's PATH"
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close() // they are pipes, which have nothing to flush
	}
}

// watchdog ends a process group when its own input ends, which is when we have, even by kill -9.
const watchdog = `read -r _; sleep 1; kill -s TERM -- "-$0" && sleep 1 && kill -s KILL -- "-$0"`

func watch(group int) (dismiss func()) {
	shell := exec.CommandContext(context.Background(), "/bin/sh", "-c", watchdog, fmt.Sprint(group))
	shell.Env = []string{"PATH=" + os.Getenv("PATH") + ":/bin:/usr/bin"}
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	_, err := shell.StdinPipe() // which stays open until Wait
	if err == nil {
		err = shell.Start()
	}
	if err != nil {
		slog.Warn("without /bin/sh, a connector's program can outlive a crash of Countersign", "error", err)
		return func() {}
	}
	return func() {
		_ = shell.Process.Kill() // it fails only if it has gone
		_ = shell.Wait()
	}
}

// wait returns once the program has ended and all that it wrote has been read, so that a last answer is not lost.
func (p *process) wait() error {
	_ = p.command.Wait() // ProcessState says how it ended
	p.signal(syscall.SIGKILL)
	close(p.exited)
	p.dismiss()
	for _, output := range p.outputs {
		_ = output.SetReadDeadline(time.Now().Add(grace)) // in case something that has left its group holds them
	}
	p.reading.Wait()
	closeAll(append(p.outputs, p.input)...)
	return cmp.Or(p.readErr, error(Ended{p.command.ProcessState}))
}

func (p *process) signal(signal syscall.Signal) {
	_ = syscall.Kill(-p.command.Process.Pid, signal) // it fails only if the group has gone
}

// stop ends the program as the MCP specification says: by closing its input, then with SIGTERM, then SIGKILL.
func (p *process) stop() {
	closeAll(p.input)
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		select {
		case <-p.exited:
			return
		case <-time.After(grace):
			p.signal(signal)
		}
	}
}

// unread is how much is waiting in the program's input.
func (p *process) unread() (count int64) {
	if raw, err := p.inputEnd.SyscallConn(); err == nil {
		// Once the pipe is closed, nothing waits in it.
		_ = raw.Control(func(fd uintptr) {
			n, _ := unix.IoctlGetInt(int(fd), bytesToRead)
			count = int64(n)
		})
	}
	return count
}

// drain takes out what the program, which has ended, left unread.
func (p *process) drain() int64 {
	defer closeAll(p.inputEnd)
	left, _ := io.Copy(io.Discard, p.inputEnd) // less than all only makes a call unknown
	return left
}
