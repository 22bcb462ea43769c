// Package install finds the outside programs that tests and make run need, and
// installs the missing ones into a folder of its own: from conda-forge if
// micromamba is there, else from Debian's packages, else from a Go module.
// That needs no root and starts no system service.
package install

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"

	"postlane/internal/testenv/process"
)

// Program says where an outside program may be, and where to get it.
type Program struct {
	name string
	// paths are where an installed copy may lie: patterns, or names on PATH.
	paths                 []string
	conda, debian, module source
	// chosenBy names a variable that, when set, allows only one channel.
	chosenBy string
	// systemWide lets root install the Debian package in the ordinary way, for
	// a program that needs what its packages' scripts set up, such as fonts.
	systemWide bool
}

// source is a package, and a pattern for the program's path inside it.
type source struct{ pkg, path string }

// Tool is a program that is ready to run.
type Tool struct {
	Path string
	// Env holds the variables that it needs to find its own parts.
	Env []string
}

// Command prepares to run the tool.
func (t Tool) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, t.Path, args...)
	cmd.Env = append(os.Environ(), t.Env...)
	return cmd
}

// Beside returns another program from the same folder.
func (t Tool) Beside(name string) Tool {
	return Tool{Path: filepath.Join(filepath.Dir(t.Path), name), Env: t.Env}
}

// Get returns the program, and first installs it if need be, saying so on
// standard error.
func (p Program) Get(ctx context.Context) (Tool, error) {
	channels := p.channels()
	if choice := os.Getenv(p.chosenBy); choice != "" {
		channels = slices.DeleteFunc(channels, func(c channel) bool { return c.name != choice })
		if len(channels) == 0 {
			return Tool{}, fmt.Errorf("%s is %q: it must be conda-forge or debian", p.chosenBy, choice)
		}
	} else if tool, ok := p.onSystem(); ok {
		return tool, nil
	}

	home, err := toolsFolder()
	if err != nil {
		return Tool{}, fmt.Errorf("make a folder for %s: %w", p.name, err)
	}
	// Test packages run side by side, and may all miss the same program.
	lock, err := process.Lock(home)
	if err != nil {
		return Tool{}, err
	}
	defer lock.Close()

	for _, c := range channels {
		if tool, ok := c.installed(home); ok {
			return tool, nil
		}
	}
	for _, c := range channels {
		if _, err := exec.LookPath(c.client); err == nil {
			return p.install(ctx, c, home)
		}
	}
	return Tool{}, fmt.Errorf("%s is missing and cannot be installed without %s: install one of the two", p.name, channels[0].client)
}

func (p Program) onSystem() (Tool, bool) {
	for _, path := range p.paths {
		if matches, _ := filepath.Glob(path); filepath.IsAbs(path) && len(matches) > 0 {
			path = matches[0]
		}
		if found, err := exec.LookPath(path); err == nil {
			return Tool{Path: found}, true
		}
	}
	return Tool{}, false
}

func (p Program) install(ctx context.Context, c channel, home string) (Tool, error) {
	if p.systemWide && c.name == "debian" && os.Geteuid() == 0 {
		fmt.Fprintf(os.Stderr, "Installing %s (%s) with apt-get\n", p.name, c.pkg)
		if err := installDebian(ctx, c.pkg); err != nil {
			return Tool{}, fmt.Errorf("install %s: %w", p.name, err)
		}
		tool, _ := p.onSystem()
		return tool, nil
	}

	folder := c.folder(home)
	fmt.Fprintf(os.Stderr, "Installing %s (%s) from %s into %s\n", p.name, c.pkg, c.name, folder)
	if err := os.RemoveAll(folder); err != nil { // An install may have been interrupted.
		return Tool{}, err
	}
	if err := c.fetch(ctx, c.pkg, folder); err != nil {
		return Tool{}, fmt.Errorf("install %s: %w", p.name, err)
	}
	if err := os.WriteFile(filepath.Join(folder, completeMark), nil, 0o644); err != nil {
		return Tool{}, err
	}
	tool, ok := c.installed(home)
	if !ok {
		return Tool{}, fmt.Errorf("install %s: %s has no %s", p.name, folder, c.path)
	}
	return tool, nil
}

// toolsFolder is shared by all clones. Root's lies outside its home, because
// PostgreSQL then runs as another user.
func toolsFolder() (string, error) {
	folder := os.Getenv("POSTLANE_TOOLS")
	if folder == "" {
		cache := "/var/cache"
		if os.Geteuid() != 0 {
			var err error
			if cache, err = os.UserCacheDir(); err != nil {
				return "", err
			}
		}
		folder = filepath.Join(cache, "postlane-tools")
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return "", err
	}
	return filepath.Abs(folder)
}

const completeMark = ".complete"

// channel is one way to get one program.
type channel struct {
	source
	name   string
	client string // the command that it takes
	fetch  func(ctx context.Context, pkg, folder string) error
	env    func(folder string) []string
}

// channels lists the ways to get the program, best first.
func (p Program) channels() []channel {
	return slices.DeleteFunc([]channel{
		{p.conda, "conda-forge", "micromamba", fetchConda, binOnPath},
		{p.debian, "debian", "apt-get", unpackDebian, debianEnv},
		{p.module, "source", "go", buildModule, binOnPath},
	}, func(c channel) bool { return c.pkg == "" })
}

var punctuation = regexp.MustCompile(`[^a-z0-9.]+`)

func (c channel) folder(home string) string {
	return filepath.Join(home, c.name+"-"+punctuation.ReplaceAllString(filepath.Base(c.pkg), "-"))
}

func (c channel) installed(home string) (Tool, bool) {
	folder := c.folder(home)
	matches, _ := filepath.Glob(filepath.Join(folder, c.path))
	if len(matches) == 0 || !exists(filepath.Join(folder, completeMark)) {
		return Tool{}, false
	}
	return Tool{Path: matches[0], Env: c.env(folder)}, true
}

func fetchConda(ctx context.Context, pkg, folder string) error {
	_, err := process.Output(exec.CommandContext(ctx, "micromamba", "create", "--yes", "--quiet", "--prefix", folder,
		"--root-prefix", filepath.Join(filepath.Dir(folder), "micromamba"), "--override-channels", "--channel", "conda-forge", pkg))
	return err
}

func buildModule(ctx context.Context, pkg, folder string) error {
	cmd := exec.CommandContext(ctx, "go", "install", pkg)
	cmd.Env = append(os.Environ(), "GOBIN="+filepath.Join(folder, "bin"), "CGO_ENABLED=0")
	_, err := process.Output(cmd)
	return err
}

func binOnPath(folder string) []string {
	return []string{"PATH=" + filepath.Join(folder, "bin") + ":" + os.Getenv("PATH")}
}
