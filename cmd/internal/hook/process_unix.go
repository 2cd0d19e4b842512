//go:build unix

package hook

import (
	"os"

	"golang.org/x/sys/unix"
)

const terminalDevice = "/dev/tty"

var parent = os.Getppid()

// isAbandoned reports whether nobody waits for the answer any more. A client may
// kill only the shell that it started the hook in, or die and leave that running.
func isAbandoned() bool {
	out := []unix.PollFd{{Fd: int32(unix.Stdout)}}
	_, err := unix.Poll(out, 0)
	return os.Getppid() != parent || err == nil && out[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0
}
