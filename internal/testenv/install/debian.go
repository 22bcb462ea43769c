package install

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"postlane/internal/testenv/process"
)

// unpackDebian downloads a package and the dependencies that the system lacks,
// and unpacks them into folder. apt works on lists and a cache of its own, so
// an ordinary user may do this.
func unpackDebian(ctx context.Context, pkg, folder string) error {
	work := filepath.Join(folder, "apt")
	defer os.RemoveAll(work)
	for _, needed := range []string{"lists/partial", "archives/partial"} {
		if err := os.MkdirAll(filepath.Join(work, needed), 0o755); err != nil {
			return err
		}
	}
	private := []string{"-o", "Dir::State::Lists=" + work + "/lists", "-o", "Dir::Cache=" + work, "-o", "Debug::NoLocking=true"}
	if err := aptInstall(ctx, private, "--download-only", "--reinstall", pkg); err != nil {
		return err
	}
	archives, err := filepath.Glob(filepath.Join(work, "archives", "*.deb"))
	if err != nil {
		return err
	}
	for _, archive := range archives {
		if _, err := process.Output(exec.CommandContext(ctx, "dpkg-deb", "--extract", archive, folder)); err != nil {
			return err
		}
	}
	return relocate(folder)
}

func installDebian(ctx context.Context, pkg string) error { return aptInstall(ctx, nil, pkg) }

func aptInstall(ctx context.Context, options []string, args ...string) error {
	for _, step := range [][]string{{"update"}, append([]string{"install", "--yes", "--no-install-recommends"}, args...)} {
		cmd := exec.CommandContext(ctx, "apt-get", append(step, options...)...)
		cmd.Env = append(os.Environ(), "DEBIAN_FRONTEND=noninteractive")
		if _, err := process.Output(cmd); err != nil {
			return err
		}
	}
	return nil
}

// relocate mends the few files that have an installed path written in.
func relocate(folder string) error {
	for file, path := range map[string]string{
		"usr/lib/erlang/bin/erl": "/usr/lib/erlang",
		"usr/bin/docker-compose": "/usr/bin/python3",
		"etc/fonts/fonts.conf":   "/usr/share/fonts",
	} {
		file = filepath.Join(folder, file)
		if !exists(file) || !exists(folder+path) {
			continue
		}
		content, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		if err := os.WriteFile(file, []byte(strings.ReplaceAll(string(content), path, folder+path)), 0); err != nil {
			return err
		}
	}
	return nil
}

func debianEnv(folder string) []string {
	var libraries []string
	for _, pattern := range []string{"lib/*-linux-gnu*", "usr/lib/*-linux-gnu*", "usr/lib/*-linux-gnu*/pulseaudio", "usr/lib"} {
		matches, _ := filepath.Glob(filepath.Join(folder, pattern))
		libraries = append(libraries, matches...)
	}
	env := []string{
		"PATH=" + filepath.Join(folder, "usr/bin") + ":" + os.Getenv("PATH"),
		"LD_LIBRARY_PATH=" + strings.Join(libraries, ":"),
	}
	for variable, path := range map[string]string{"PYTHONPATH": "usr/lib/python3/dist-packages", "FONTCONFIG_FILE": "etc/fonts/fonts.conf"} {
		if path = filepath.Join(folder, path); exists(path) {
			env = append(env, variable+"="+path)
		}
	}
	return env
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
