package browser

import (
	"context"
	"strings"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// Type presses the keys that write a text, wherever the focus is.
func (b *Browser) Type(text string) {
	b.t.Helper()
	b.do("type "+text, chromedp.KeyEvent(text))
}

// Focus puts the cursor in a control.
func (b *Browser) Focus(selector string) {
	b.t.Helper()
	Run(b, "focus "+selector, await[bool](shown(query(selector)), "element.focus(), true"))
}

var (
	modifiers = map[string]int64{"Alt": 1, "Control": 2, "Shift": 8}
	namedKeys = map[string]string{
		"Up": kb.ArrowUp, "Down": kb.ArrowDown, "Left": kb.ArrowLeft, "Right": kb.ArrowRight, "Home": kb.Home, "End": kb.End,
		"Enter": kb.Enter, "Escape": kb.Escape, "Tab": kb.Tab, "Delete": kb.Delete, "Backspace": kb.Backspace,
	}
)

// Keys presses keys such as "Enter" or "Control+Shift+z", one after the other.
func (b *Browser) Keys(keys ...string) {
	b.t.Helper()
	for _, combination := range keys {
		parts := strings.Split(combination, "+")
		key, held := parts[len(parts)-1], int64(0)
		for _, modifier := range parts[:len(parts)-1] {
			held |= modifiers[modifier]
		}
		if named, ok := namedKeys[key]; ok {
			key = named
		}
		b.do("press "+combination, chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
			events := kb.Encode([]rune(key)[0])
			down, up := events[0], events[len(events)-1]
			// With its text on the first event, a key writes nothing if the page has handled it.
			if held&^modifiers["Shift"] == 0 {
				down.Text = events[1].Text
			}
			for _, event := range []*input.DispatchKeyEventParams{down, up} {
				event.Modifiers |= held
				if _, err := chromedp.Call(ctx, input.DispatchKeyEvent, *event); err != nil {
					return err
				}
			}
			return nil
		}))
	}
}

// Box is where an element is in the window, in CSS pixels.
type Box struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// Box returns the place of an element.
func (b *Browser) Box(selector string) Box {
	b.t.Helper()
	return Run(b, "measure "+selector, await[Box](query(selector), "element.getBoundingClientRect().toJSON()"))
}

// Middle returns the point in the middle of a box.
func (box Box) Middle() (x, y float64) { return box.X + box.Width/2, box.Y + box.Height/2 }

// Grab presses the mouse's button on an element, and holds it.
func (b *Browser) Grab(selector string) {
	b.t.Helper()
	x, y := b.Box(selector).Middle()
	b.mouse(input.DispatchMouseEventTypeMousePressed, x, y)
}

// DragTo moves the mouse with its button held.
func (b *Browser) DragTo(x, y float64) {
	b.t.Helper()
	b.mouse(input.DispatchMouseEventTypeMouseMoved, x, y)
}

// DropAt moves the mouse, and lets go of its button.
func (b *Browser) DropAt(x, y float64) {
	b.t.Helper()
	b.DragTo(x, y)
	b.mouse(input.DispatchMouseEventTypeMouseReleased, x, y)
}

func (b *Browser) mouse(kind input.DispatchMouseEventType, x, y float64) {
	b.t.Helper()
	b.do("use the mouse", chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: kind, X: x, Y: y, Button: input.MouseButtonLeft, ClickCount: 1})
		return err
	}))
}

// Resize gives the window another width.
func (b *Browser) Resize(width int) {
	b.t.Helper()
	b.do("resize the window", look{width: width, height: wide.height, scheme: wide.scheme}.apply())
}
