package editor_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"postlane/internal/testenv/browser"
	"postlane/internal/writing/blocks"
)

func (s studio) paste(mediaType, text string) {
	quoted, _ := json.Marshal(text)
	browser.Eval[bool](s.Browser, fmt.Sprintf(`{
		const clipboardData = new DataTransfer();
		clipboardData.setData(%q, %s);
		document.activeElement.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true, cancelable: true}));
	}`, mediaType, quoted))
}

const (
	fromWord = `<html xmlns:o="urn:schemas-microsoft-com:office:office"><head><style><!-- p.MsoNormal {margin:0} --></style></head><body lang=EN-US>
<!--StartFragment--><h1><span style='font-size:20.0pt'>Spring<o:p></o:p></span></h1>
<p class=MsoNormal><b style='mso-bidi-font-weight:normal'><span style='color:red'>New</span></b> teas,
<i>at last</i>: <a href="https://example.org/?a=1&amp;b=2"><span style='color:#0563C1'>see</span></a><o:p></o:p></p>
<p class=MsoNormal><o:p>&nbsp;</o:p></p>
<p class=MsoListParagraphCxSpFirst style='text-indent:-.25in;mso-list:l0 level1 lfo1'><![if !supportLists]><span style='font-family:Symbol'><span style='mso-list:Ignore'>·<span>&nbsp; </span></span></span><![endif]>Green<o:p></o:p></p>
<p class=MsoListParagraphCxSpMiddle style='mso-list:l0 level2 lfo1'><![if !supportLists]><span style='mso-list:
Ignore'>a.<span>&nbsp; </span></span><![endif]>Sencha<o:p></o:p></p>
<p class=MsoListParagraphCxSpLast style='mso-list:l0 level1 lfo1'><![if !supportLists]><span style='mso-list:Ignore'>·</span><![endif]>Black</p><!--EndFragment--></body></html>`

	fromGoogleDocs = `<meta charset="utf-8"><b style="font-weight:normal;" id="docs-internal-guid-1"><p dir="ltr"><span style="font-weight:400;white-space:pre-wrap;">Plain, </span>` +
		`<span style="font-weight:700;">bold</span><span style="font-weight:400;font-style:italic;"> and slanted</span></p><br>` +
		`<ol><li dir="ltr" aria-level="1"><p role="presentation"><span style="font-weight:400;">One</span></p></li>` +
		`<ul><li aria-level="2"><p><span style="font-weight:400;">Inner</span></p></li></ul><li><p><span>Two</span></p></li></ol></b><br class="Apple-interchange-newline">`
)

func TestTextIsCleanWhetherPastedOrTyped(t *testing.T) {
	s := openStudio(t, "en", section("1", append(texts("a"), blocks.Block{ID: "h", Type: "heading"})))
	wantText := func(what string, index int, want string) {
		t.Helper()
		if got := s.shown().Sections[0].Columns[0].Blocks[index].Text; got != want {
			t.Errorf("%s gives\n%s, want\n%s", what, got, want)
		}
	}
	s.Click("[data-id=a] [data-key]")
	for _, c := range []struct{ what, mediaType, pasted, want string }{
		{"Word", "text/html", fromWord, `<p><strong>Spring</strong></p><p><strong>New</strong> teas, <em>at last</em>: <a href="https://example.org/?a=1&amp;b=2">see</a></p>` +
			`<ul><li>Green<ol><li>Sencha</li></ol></li><li>Black</li></ul>`},
		{"Google Docs", "text/html", fromGoogleDocs, `<p>Plain, <strong>bold</strong><em> and slanted</em></p><ol><li>One<ul><li>Inner</li></ul></li><li>Two</li></ol>`},
		{"a web page", "text/html", `<table><tr><td>Tea</td><td><u>£4</u></td></tr></table><script>x()</script><a href="javascript:x()">Go</a>`, `<p>Tea £4</p><p>Go</p>`},
		{"plain text", "text/plain", "1 < 2 & <b>so</b>\r\n\r\nNext", `<p>1 &lt; 2 &amp; &lt;b&gt;so&lt;/b&gt;</p><p>Next</p>`},
	} {
		s.Keys("Control+a")
		s.paste(c.mediaType, c.pasted)
		wantText(c.what, 0, c.want)
	}

	s.Keys("Control+a", "Backspace")
	s.Type("Dear ")
	s.Keys("Control+Shift+f", "Tab")
	s.Type(`"friend"`)
	s.Keys("Enter")
	s.Type(", our shop")
	s.Keys("Control+Shift+Left", "Control+k")
	s.Type("example.org/shop")
	s.Keys("Enter", "End", "Enter", "Control+Shift+8")
	s.Type("ripe ")
	s.paste("text/plain", "pears")
	s.Type("!")
	wantText("typing", 0, `<p>Dear <span data-field="first_name" data-fallback="&quot;friend&quot;"></span>, our <a href="example.org/shop">shop</a></p><ul><li>ripe pears!</li></ul>`)
	s.Screenshot("studio-text")

	s.Click("[data-field]")
	s.Click(".prompt .danger")
	s.Click("[data-id=h] [data-key]")
	s.paste("text/html", fromGoogleDocs)
	wantText("a heading", 1, `Plain, <strong>bold</strong><em> and slanted</em><br>One<br>Inner<br>Two`)
	if got := s.stored().Sections[0].Columns[0].Blocks[0].Text; !strings.HasPrefix(got, "<p>Dear , our") {
		t.Errorf("without its chip the text is %s", got)
	}

	s.Keys("Control+a")
	s.paste("text/html", `<p>Look</p><img alt="" src="`+embeddedImage(t)+`">`)
	wantText("a text with an image", 1, "Look")
	if address := s.Attribute("[data-id=h] + [data-type=image] img", "src"); !strings.HasSuffix(address, "-60x40.png") {
		t.Errorf("the pasted image is at %s", address)
	}
}
