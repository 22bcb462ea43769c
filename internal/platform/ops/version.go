package ops

import "runtime/debug"

// release is set by the linker in `make dist` and in the Dockerfile.
var release string

// Version names this build: its release, or else what Go read from git.
func Version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
