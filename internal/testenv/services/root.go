package services

import (
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
)

// HandOver returns the user to run a server as. Servers refuse to run as root,
// so root gives the paths to the user "nobody".
func HandOver(paths ...string) (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return &syscall.Credential{Uid: uint32(os.Geteuid()), Gid: uint32(os.Getegid()), NoSetGroups: true}, nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return nil, err
	}
	uid, err := strconv.Atoi(nobody.Uid)
	if err != nil {
		return nil, err
	}
	gid, err := strconv.Atoi(nobody.Gid)
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		if err := os.Chown(path, uid, gid); err != nil {
			return nil, err
		}
	}
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, nil
}

// reachableByOthers returns folder if other users can get to it. If not, as in
// a clone under /root, it makes folder a link to a new one that they can reach.
func reachableByOthers(folder string) (string, error) {
	if target, err := os.Readlink(folder); err == nil {
		return target, nil
	}
	if err := os.MkdirAll(filepath.Dir(folder), 0o711); err != nil {
		return "", err
	}
	above, err := filepath.EvalSymlinks(filepath.Dir(folder))
	if err != nil {
		return "", err
	}
	for ; above != filepath.Dir(above); above = filepath.Dir(above) {
		info, err := os.Stat(above)
		if err != nil {
			return "", err
		}
		if info.Mode()&0o001 != 0 {
			continue
		}
		target, err := os.MkdirTemp("/var/lib", "postlane-postgres-")
		if err != nil {
			return "", err
		}
		fmt.Fprintf(os.Stderr, "PostgreSQL does not run as root and cannot enter %s, so its data is in %s\n", above, target)
		return target, os.Symlink(target, folder)
	}
	return folder, nil
}
