package machine

import "golang.org/x/sys/unix"

// OnNetwork reports whether a file may be shared with other machines.
func OnNetwork(path string) bool {
	var fs unix.Statfs_t
	return unix.Statfs(path, &fs) == nil && fs.Flags&unix.MNT_LOCAL == 0
}
