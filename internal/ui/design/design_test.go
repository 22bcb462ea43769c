package design_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"net/http"
	"strings"
	"testing"

	"postlane/internal/access/staff"
	"postlane/internal/campaign"
	"postlane/internal/campaign/tracking"
	"postlane/internal/public/mailed"
	"postlane/internal/testenv"
	"postlane/internal/testenv/site"
	"postlane/internal/ui/design"
	"postlane/internal/writing/content"
)

const (
	brandPath   = "/admin/settings/brand"
	layoutsPath = "/admin/settings/layouts"
	imagesPath  = "/admin/settings/images"
	resetPath   = "/admin/settings/system-mails/reset"
)

func start(t *testing.T) *site.Site {
	s := site.New(t)
	design.Mount(s.Admin, s.DB, content.NewLibrary(s.Links), s.Links, s.Config.From)
	mailed.Mount(s.Public, s.DB, tracking.NewLinks(s.Links, testenv.Signer()), tracking.NewRecorder(s.DB))
	return s
}

func picture(t *testing.T, width, height int) []byte {
	canvas := image.NewRGBA(image.Rect(0, 0, width, height))
	draw.Draw(canvas, image.Rect(0, 0, height, height), image.NewUniform(color.RGBA{15, 118, 110, 255}), image.Point{}, draw.Src)
	draw.Draw(canvas, image.Rect(height*5/4, height/3, width, height*2/3), image.Black, image.Point{}, draw.Src)
	var data bytes.Buffer
	testenv.Must(t, png.Encode(&data, canvas))
	return data.Bytes()
}

func TestBrandStylesTheMails(t *testing.T) {
	s := start(t)
	admin := s.As(staff.Admin)
	fields := []string{"name", "Bo's <Tea>", "color", "#0F766E", "background", "#ffffff", "address", "1 Main St\r\nTown"}
	admin.Upload(brandPath, "logo", "logo.svg", []byte("<svg/>"), fields...).Want(http.StatusUnprocessableEntity, "not a JPEG, PNG, GIF or WebP", "Bo's <Tea>")
	admin.Post(brandPath, "name", "x", "color", "red;}", "background", "#ffffff").Want(http.StatusUnprocessableEntity, "Write a colour as")
	admin.Get(layoutsPath+"/1/sample").Want(http.StatusOK, "Postlane")

	admin.Upload(brandPath, "logo", "logo.png", picture(t, 400, 96), fields...).Want(http.StatusOK, "The brand is saved")
	for id := 1; id <= 3; id++ {
		admin.Get(fmt.Sprintf("%s/%d/sample", layoutsPath, id)).
			Want(http.StatusOK, `alt="Bo&#39;s &lt;Tea&gt;"`, `src="`+s.URL+"/uploads/", `width="200"`, "background:#0f766e", "1 Main St<br>Town")
	}
	admin.Post(imagesPath+"/1/delete").Want(http.StatusConflict, "is used by", `href="/mail/admin/settings/brand/1"`)
	admin.Post(brandPath, append(fields, "remove_logo", "on")...).Want(http.StatusOK)
	admin.Get(layoutsPath + "/1/sample").Without("/uploads/")
}

func TestStaleBrandIsSavedOnlyAfterItsUserHasBeenTold(t *testing.T) {
	admin := start(t).As(staff.Admin)
	save := func(from site.Response, name, color string) site.Response {
		return admin.Post(brandPath, "revision", from.Hidden("revision"), "name", name, "color", color, "background", "#ffffff")
	}
	opened := admin.Get(brandPath)
	save(opened, "Theirs", "#000000").Want(http.StatusOK)

	invalid := save(opened, "Mine", "dark").Want(http.StatusUnprocessableEntity)
	told := save(invalid, "Mine", "#000000").Want(http.StatusConflict, "Save again", `value="Mine"`)

	save(told, "Mine", "#000000").Want(http.StatusOK, "The brand is saved", `value="Mine"`)
}

func TestLayoutIsCheckedReusedAndKeptWhileNeeded(t *testing.T) {
	s := start(t)
	admin, editor := s.As(staff.Admin), s.As(staff.Editor)
	editor.Get(layoutsPath+"/new?from=2").Want(http.StatusOK, "Letter (copy)", "{{ content }}")
	for html, want := range map[string]string{
		"":                               "needs {{ content }} exactly once",
		"{{ content }}{{ content }}":     "needs {{ content }} exactly once",
		"<!-- {{ content }} -->":         "needs {{ content }} exactly once",
		"{{ content }}\n{{ reset_url }}": "Line 2: there is no field “reset_url”",
	} {
		editor.Post(layoutsPath+"/new", "name", "Mine", "layout", html).Want(http.StatusUnprocessableEntity, want)
	}
	mine := editor.Post(layoutsPath+"/new", "name", "Mine", "layout", "<main>{{ content }}</main>").Want(http.StatusOK, "The layout is saved").Path
	editor.Post(layoutsPath+"/new", "name", "MINE", "layout", "{{ content }}").Want(http.StatusUnprocessableEntity, "Another layout has this name")
	editor.Post(mine, "revision", "1", "name", "Mine", "layout", "<article>{{ content }}</article>").Want(http.StatusOK, `name="revision" value="2"`)
	admin.Post(mine, "revision", "1", "name", "Mine", "layout", "Stale {{ content }}").
		Want(http.StatusConflict, "Save again", "Stale {{ content }}", `name="revision" value="2"`)
	editor.Get(mine+"/sample").Want(http.StatusOK, "<html><body><article><h1>", "Unsubscribe")
	admin.Post(mine, "revision", "2", "name", "Mine", "layout", "<article>Again {{ content }}</article>").Want(http.StatusOK, "The layout is saved")
	admin.Post(layoutsPath+"/1", "name", "Card", "layout", "{{ content }}").Want(http.StatusForbidden)

	// Resets go out in the default layout.
	admin.Post(mine + "/default").Want(http.StatusOK).Without("done already")
	admin.Post(mine+"/default").Want(http.StatusOK, "done already")
	admin.Get(resetPath+"/preview").Want(http.StatusOK, "<article>")
	editor.Post(mine, "name", "Mine", "layout", "{{ content }}").Want(http.StatusForbidden)
	admin.Post(mine+"/delete").Want(http.StatusConflict, "default layout")
	admin.Post(layoutsPath + "/1/default").Want(http.StatusOK)

	_, err := campaign.Create(t.Context(), s.DB, campaign.Draft{Name: "Spring"})
	testenv.Must(t, err)
	_, err = s.DB.Exec(t.Context(), `UPDATE campaigns SET status = 'paused', layout_id = (SELECT max(id) FROM layouts)`)
	testenv.Must(t, err)
	editor.Post(mine+"/delete").Want(http.StatusConflict, "is used by: Spring", `href="/mail/admin/campaigns/1"`)
	_, err = campaign.Cancel(t.Context(), s.DB, staff.Operator(), 1)
	testenv.Must(t, err)
	editor.Post(mine+"/delete").Want(http.StatusOK, "“Mine” is deleted")
	editor.Get(mine).Want(http.StatusNotFound)
}

func TestImageLibrary(t *testing.T) {
	s := start(t)
	editor, script := s.As(staff.Editor), s.As(staff.Editor)
	script.Header.Set("Accept", "application/json")
	editor.Get(imagesPath).Want(http.StatusOK, "No images yet")
	editor.Post(imagesPath).Want(http.StatusUnprocessableEntity, "Choose an image")
	editor.Upload(imagesPath, "file", "photo.png", append(picture(t, 4, 4), make([]byte, content.MaxImageSize)...)).
		Want(http.StatusRequestEntityTooLarge, "larger than 25 MB")

	editor.Upload(imagesPath, "file", "tea.png", picture(t, 40, 30)).Want(http.StatusOK, "tea.png", "40 × 30")
	uploaded := script.Upload(imagesPath, "file", "thé.png", picture(t, 40, 30)).Want(http.StatusOK).Body
	var listed []struct{ Name, URL string }
	testenv.Must(t, json.Unmarshal([]byte(script.Get(imagesPath+".json").Body), &listed))
	if len(listed) != 1 || listed[0].Name != "thé.png" || !strings.Contains(uploaded, listed[0].URL) {
		t.Fatalf("the same image twice gives %s and the list %v", uploaded, listed)
	}
	s.Visitor().Get(listed[0].URL).Want(http.StatusOK)
	editor.Post(imagesPath+"/1/delete").Want(http.StatusOK, "No images yet")
	s.Visitor().Get(listed[0].URL).Want(http.StatusNotFound)
}

func TestSystemMailIsEditedAndRestoredByAdminsOnly(t *testing.T) {
	s := start(t)
	admin := s.As(staff.Admin)
	edit := []string{"subject", "Help is here", "body", "[Go]({{ reset_url }})"}
	s.As(staff.Editor).Post(resetPath, edit...).Want(http.StatusForbidden)
	admin.Post(resetPath, "subject", "Typed", "body", "No link").Want(http.StatusUnprocessableEntity, "Typed", "needs a link")
	admin.Post(resetPath, edit...).Want(http.StatusOK, "Help is here", "Edited")
	admin.Post(resetPath, append(edit, "language", "en", "revision", "1", "then", "restore")...).Want(http.StatusOK, "Reset your Postlane password").Without("Edited")
	admin.Get("/admin/settings/system-mails/other").Want(http.StatusNotFound)
}

func TestSecondAdminIsToldOfTheFirstOnesSystemMail(t *testing.T) {
	s := start(t)
	admin := s.As(staff.Admin)
	form := func(page, subject string) []string {
		return []string{"revision", "0", "editor_page", page, "save_number", "1", "subject", subject, "body", "[Go]({{ reset_url }})"}
	}
	admin.Post(resetPath, form("first", "The first one")...).Want(http.StatusOK, "is saved")

	admin.Post(resetPath, form("second", "The second one")...).Want(http.StatusConflict, `id="conflict" role="alert">`, "The second one")

	admin.Get(resetPath).Want(http.StatusOK, "The first one")
	admin.Post(resetPath, append(form("second", "The second one"), "then", "overwrite")...).Want(http.StatusOK, "is saved", "The second one")
}
