package page

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"net/http"
	"strings"
	"time"

	"postlane/web"
)

const cacheForever = "public, max-age=31536000, immutable"

// assets holds the files of web/static by their path in it.
type assets struct {
	files map[string][]byte
	// version changes with any file, so that browsers never ask twice. All share
	// it, since scripts import each other by relative addresses.
	version string
}

func loadAssets() (assets, error) {
	all, sum := assets{files: map[string][]byte{}}, sha256.New()
	err := fs.WalkDir(web.Files, "static", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := web.Files.ReadFile(path)
		all.files[strings.TrimPrefix(path, "static/")] = content
		sum.Write(content)
		return err
	})
	if err != nil {
		return assets{}, fmt.Errorf("load the assets: %w", err)
	}
	all.version = hex.EncodeToString(sum.Sum(nil)[:6])
	return all, nil
}

func (a assets) path(name string) (string, error) {
	if _, ok := a.files[name]; !ok {
		return "", fmt.Errorf("web/static has no %s", name)
	}
	return "/static/" + a.version + "/" + name, nil
}

// serve also answers for another version, uncached: during an upgrade, a page
// from one process asks another for its assets.
func (a assets) serve(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("*")
	content, ok := a.files[name]
	if !ok {
		http.NotFound(w, r)
		return
	}
	if r.PathValue("version") == a.version {
		w.Header().Set("Cache-Control", cacheForever)
	}
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
}

// serveBrandColor stands in for the inline style that the page policy forbids.
func serveBrandColor(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", cacheForever)
	w.Header().Set("Content-Type", "text/css; charset=utf-8")
	fmt.Fprintf(w, ":root { --brand: #%s; }\n", r.PathValue("color"))
}
