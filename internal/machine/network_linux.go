package machine

import "golang.org/x/sys/unix"

// The magic numbers of file systems that package unix does not name.
const (
	lustre = 0x0bd00bd0
	gpfs   = 0x47504653
	beegfs = 0x19830326
	panfs  = 0xaad7aaea
	weka   = 0x18031977
)

// OnNetwork reports whether a file may be shared with other machines. FUSE
// counts, because it hides what lies behind it.
func OnNetwork(path string) bool {
	var fs unix.Statfs_t
	return unix.Statfs(path, &fs) == nil && networked(uint32(fs.Type))
}

func networked(magic uint32) bool {
	switch magic {
	case unix.NFS_SUPER_MAGIC, unix.SMB_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.CEPH_SUPER_MAGIC,
		unix.AFS_SUPER_MAGIC, unix.AFS_FS_MAGIC, unix.OCFS2_SUPER_MAGIC, unix.V9FS_MAGIC, unix.FUSE_SUPER_MAGIC,
		lustre, gpfs, beegfs, panfs, weka:
		return true
	}
	return false
}
