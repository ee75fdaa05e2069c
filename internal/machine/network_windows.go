package machine

import (
	"path/filepath"

	"golang.org/x/sys/windows"
)

// OnNetwork reports whether a file may be shared with other machines.
func OnNetwork(path string) bool {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return true
	}
	root, err := windows.UTF16PtrFromString(filepath.VolumeName(absolute) + `\`)
	return err != nil || windows.GetDriveType(root) == windows.DRIVE_REMOTE
}
