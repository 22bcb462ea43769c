package campaigns_test

import (
	"testing"

	"postlane/internal/access/staff"
	"postlane/internal/testenv"
	"postlane/internal/testenv/campaigntest"
	"postlane/internal/writing/blocks"
	"postlane/internal/writing/content"
	"postlane/internal/writing/render"
)

func TestLinkThatCannotWorkStopsTheSending(t *testing.T) {
	s, f := setUp(t)
	draft, editor := campaigntest.Draft("Spring", f.List("News", 1)), s.As(staff.Editor)
	draft.Variants[0].Body = "[Site](www.example.org/a), [Write](ana@example.org)"
	editor.Get(path(f.Create(draft), "/review")).Want(200, "Links and images are well formed").Without(" disabled>")

	draft.Variants[0].Body += ", [Shop](/shop)"
	id := f.Create(draft)

	editor.Get(path(id, "/review")).Want(200, "“/shop” leads nowhere", " disabled>")
	editor.Post(path(id, "/send"), "revision", "1").Want(422, "“/shop” leads nowhere")
}

func TestReviewCoversTheLayout(t *testing.T) {
	s, f := setUp(t)
	draft, editor := campaigntest.Draft("Spring", f.List("News", 1)), s.As(staff.Editor)
	var err error
	draft.LayoutID, err = content.NewLibrary(s.Links).SaveLayout(t.Context(), f.DB, staff.Operator(), content.Layout{
		Name: "Mine", HTML: `<img src="/logo.png" alt="">{{ content }}<a href="/about">About</a> *|LIST:ADDRESS|*`,
	})
	testenv.Must(t, err)
	id := f.Create(draft)

	editor.Get(path(id, "/review")).Want(200, "In the layout: The link “/about” leads nowhere", "In the layout: The image “/logo.png” will not load",
		"In the layout: *|LIST:ADDRESS|* is a Mailchimp tag").Without("well formed")
	editor.Post(path(id, "/send"), "revision", "1").Want(422, "“/about” leads nowhere")

	draft.Variants[0].Format, draft.Variants[0].Body = render.HTML, "<html><body>A design of its own</body></html>"
	editor.Get(path(f.Create(draft), "/review")).Want(200, "well formed").Without("In the layout")
}

func TestReviewAsksForTheLinksAndPicturesOfADesign(t *testing.T) {
	s, f := setUp(t)
	draft, editor := campaigntest.Draft("Spring", f.List("News", 1)), s.As(staff.Editor)
	draft.Variants[0].Format, draft.Variants[0].Body = render.Blocks, blocks.Designs("en", "https://example.com")[2].Body

	editor.Get(path(f.Create(draft), "/review")).
		Want(200, "Section 2, column 2, block 1 (product): its link is missing", "“A round teapot” is still the design’s sample", " disabled>")

	draft.Variants[0].Body = `{"version":1,"sections":[{"columns":[{"blocks":[{"type":"text","text":"<p><br></p>"}]}]}]}`
	editor.Get(path(f.Create(draft), "/review")).Want(200, "The body is empty", " disabled>")
}

func TestReviewSaysOneThingOfAnEmptyField(t *testing.T) {
	s, f := setUp(t)
	draft, editor := campaigntest.Draft("Spring", f.List("News", 2)), s.As(staff.Editor)
	draft.Variants[0].Body = "Hello {{ first_name }}"
	review := path(f.Create(draft), "/review")
	editor.Get(review).Want(200, "their fields are in order").Without("is empty for")

	f.Exec(`UPDATE contacts SET first_name = '' WHERE id = 1`)

	editor.Get(review).Want(200, "first_name is empty for 1 reader").Without("their fields are in order")
}
