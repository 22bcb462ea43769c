package editor_test

import (
	"fmt"
	"testing"

	"postlane/internal/testenv/browser"
	"postlane/internal/writing/blocks"
)

// BenchmarkSixtyBlocks reports how long the browser works on one edit of a long
// mail, script and layout together. A frame lasts 16 ms.
func BenchmarkSixtyBlocks(b *testing.B) {
	var sections []blocks.Section
	for i := range 20 {
		card := []blocks.Block{{Type: "card", Title: "Teapot", Text: "<p>Serves <strong>four</strong></p>", Price: "$42", Label: "Buy", URL: "https://example.org"}}
		sections = append(sections, section("1-1-1", card, card, texts(fmt.Sprint("t", i))))
	}
	s := openStudio(b, "en", sections...)
	s.Click("[data-id=t10] [data-key]")
	for _, edit := range []struct{ name, script string }{
		{"type", `document.execCommand("insertText", false, "x")`},
		{"move", `press({key: i % 2 ? "ArrowUp" : "ArrowDown", altKey: true})`},
		{"undo", `press({key: i % 2 ? "y" : "z", ctrlKey: true})`},
	} {
		const edits = 50
		b.ReportMetric(browser.Eval[float64](s.Browser, fmt.Sprintf(`(async () => {
			const press = (key) => document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {...key, bubbles: true}));
			const times = [];
			for (let i = 0; i < %d; i++) {
				await new Promise(requestAnimationFrame);
				const [start, before] = [performance.now(), document.getElementById("body").value];
				%s;
				document.body.offsetHeight;
				times.push(performance.now() - start);
				if (document.getElementById("body").value === before) throw new Error("nothing changed");
			}
			press({key: "Escape"});
			return times.sort((a, b) => a - b)[times.length >> 1];
		})()`, edits, edit.script)), "ms/"+edit.name)
	}
}
