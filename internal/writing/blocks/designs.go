package blocks

import (
	"fmt"
	"slices"
)

var (
	centered = Section{Align: "center"}
	tight    = Section{Spacing: "small"}
)

func (g gallery) letter() Document {
	return Document{Font: "serif", Sections: []Section{
		oneColumn(Section{Background: "brand", Spacing: "none"}, space(6)),
		oneColumn(Section{}, space(8), logo, divider, g.heading(1, "letter_title"), g.text("letter_opening")),
		oneColumn(Section{Background: "tint"}, Block{Type: "quote", Text: g.t("letter_quote")}),
		oneColumn(Section{}, g.heading(2, "letter_heading"), g.text("letter_list"), g.text("letter_closing"), space(8)),
	}}
}

func (g gallery) digest() Document {
	story := func(key, picture string) Section {
		card := Block{Type: "card", Title: g.t(key + "_title"), Text: g.t(key + "_text"), Label: g.t("read_more"), Style: "outline"}
		return withColumns(Section{Spacing: "small", VAlign: "middle"}, "1-2", []Block{g.image(picture)}, []Block{card})
	}
	return Document{Font: "serif", Sections: []Section{
		withColumns(Section{KeepColumns: true, VAlign: "middle"}, "1-1", []Block{logo}, []Block{atEnd(g.small("digest_issue"))}),
		oneColumn(Section{}, g.banner("hills"), space(20), g.small("digest_kicker"), g.heading(1, "digest_title"), g.text("digest_lead"), g.button("digest_button")),
		oneColumn(Section{Spacing: "none"}, divider, g.heading(2, "digest_heading")),
		story("digest_1", "coast"), story("digest_2", "books"), story("digest_3", "peaks"),
		oneColumn(Section{Spacing: "none"}, space(20)),
		oneColumn(Section{Background: "tint", Align: "center"}, g.heading(3, "digest_follow"), social),
	}}
}

// point is a small heading and its text.
func (g gallery) point(key string) []Block {
	return []Block{{Type: "card", Title: g.t(key + "_title"), Text: g.t(key + "_text")}}
}

func (g gallery) points(s Section, key string) Section {
	return withColumns(s, "1-1-1", g.point(key+"_1"), g.point(key+"_2"), g.point(key+"_3"))
}

func (g gallery) products() Document {
	product := func(name string) []Block {
		return []Block{{
			Type: "card", Image: g.picture(name), Title: g.t(name + "_title"), Text: g.t(name + "_text"),
			Price: g.t(name + "_price"), Label: g.t("shop"), Style: "outline",
		}}
	}
	row := Section{Spacing: "small", Align: "center"}
	return Document{Sections: []Section{
		oneColumn(centered, logo, divider, g.heading(1, "products_title"), g.text("products_lead")),
		withColumns(row, "1-1", product("mug"), product("teapot")),
		withColumns(row, "1-1", product("vase"), product("lamp")),
		oneColumn(centered, g.button("products_all"), space(8)),
		g.points(Section{Background: "tint", Align: "center"}, "products"),
	}}
}

func (g gallery) sale() Document {
	offer := func(name string) []Block {
		return []Block{{Type: "card", Image: g.picture(name), Title: g.t(name + "_title"), Price: g.t(name + "_reduced"), Label: g.t("shop"), Style: "outline"}}
	}
	return Document{Sections: []Section{
		oneColumn(Section{Spacing: "small", Align: "center"}, space(8), logo, space(8)),
		oneColumn(Section{Background: "brand", Spacing: "large", Align: "center"},
			g.small("sale_kicker"), g.heading(1, "sale_title"), g.lead("sale_lead"), space(8), g.button("sale_button")),
		oneColumn(Section{}, g.banner("shelf")),
		oneColumn(Section{Background: "tint", Align: "center"}, g.small("sale_code_label"), g.heading(2, "sale_code")),
		oneColumn(Section{Spacing: "none", Align: "center"}, space(32), g.heading(2, "sale_heading")),
		withColumns(Section{Spacing: "small", Align: "center"}, "1-1-1", offer("mug"), offer("vase"), offer("lamp")),
		oneColumn(centered, g.small("sale_terms")),
	}}
}

func (g gallery) event() Document {
	item := func(key string) Section {
		return withColumns(Section{Spacing: "none", KeepColumns: true}, "1-2", []Block{g.heading(3, key+"_time")}, []Block{g.text(key + "_item")})
	}
	return Document{Font: "serif", Sections: []Section{
		oneColumn(Section{Background: "dark", Align: "center"}, logo, space(16), g.banner("lights"), space(24),
			g.small("event_kicker"), g.heading(1, "event_title"), g.text("event_lead"), space(8), g.button("event_button"), space(16)),
		g.points(Section{Background: "tint", Align: "center"}, "event"),
		oneColumn(tight, space(16), g.heading(2, "event_heading")),
		item("event_1"), item("event_2"), item("event_3"),
		oneColumn(Section{}, Block{Type: "button", Label: g.t("event_button"), Style: "outline", Wide: true}),
	}}
}

func (g gallery) announcement() Document {
	return Document{Sections: []Section{
		oneColumn(Section{Background: "tint", Align: "center"}, logo, space(24), g.small("announcement_kicker"), g.heading(1, "announcement_title"),
			g.lead("announcement_lead"), g.button("announcement_button"), space(16), g.image("dashboard")),
		oneColumn(Section{Spacing: "none"}, space(24)),
		withColumns(tight, "1-1", g.point("announcement_1"), g.point("announcement_2")),
		withColumns(tight, "1-1", g.point("announcement_3"), g.point("announcement_4")),
		oneColumn(Section{Spacing: "none"}, space(24)),
		oneColumn(Section{Background: "brand", Align: "center"}, space(8), g.heading(2, "announcement_heading"), g.text("announcement_closing"), space(8)),
	}}
}

func (g gallery) welcome() Document {
	return Document{Sections: []Section{
		oneColumn(centered, logo, space(16), g.banner("door"), space(28), g.heading(1, "welcome_title"), g.text("welcome_lead"), g.button("welcome_button"), space(8)),
		g.points(Section{Background: "tint", Align: "center"}, "welcome"),
		oneColumn(centered, g.small("welcome_follow"), social),
	}}
}

func (g gallery) receipt() Document {
	return g.bill("1042", g.t("receipt_sum"), "",
		billLine("1 × "+g.t("mug_title"), g.t("mug_price")), billLine("1 × "+g.t("teapot_title"), g.t("teapot_price")))
}

// order is the receipt, filled from an application's data.
func (g gallery) order() Document {
	chip := func(name string) string { return `<span data-field="` + name + `"></span>` }
	amount := func(name string) string {
		return g.t("receipt_amount", "Amount", `<span data-field="`+name+`" data-format="money"></span>`)
	}
	line := billLine(chip("item.quantity")+" × "+chip("item.name"), amount("item.amount"))
	line.Repeat = "items"
	return g.bill(chip("number"), amount("total"), "{{ order_url }}", line)
}

func (g gallery) orderSample() string {
	return fmt.Sprintf(`{
  "number": "1042",
  "items": [
    {"name": %q, "quantity": 2, "amount": 48},
    {"name": %q, "quantity": 1, "amount": 58}
  ],
  "total": 106,
  "order_url": "https://example.com/orders/1042"
}`, g.t("mug_title"), g.t("teapot_title"))
}

func billLine(what, amount string) Section {
	return withColumns(Section{Spacing: "none", KeepColumns: true}, "2-1", []Block{{Type: "text", Text: what}}, []Block{{Type: "text", Text: amount, Align: "end"}})
}

func (g gallery) bill(number, total, link string, lines ...Section) Document {
	return Document{Sections: slices.Concat([]Section{
		oneColumn(Section{Background: "brand", Spacing: "none"}, space(6)),
		oneColumn(Section{}, logo, space(16), g.heading(1, "receipt_title"), g.text("receipt_lead")),
		withColumns(Section{Background: "tint", Spacing: "small", KeepColumns: true, VAlign: "middle"}, "2-1",
			[]Block{{Type: "heading", Level: 3, Text: g.t("receipt_number", "Number", number)}}, []Block{atEnd(g.text("receipt_paid"))}),
		oneColumn(Section{Spacing: "none"}, space(16)),
	}, lines, []Section{
		oneColumn(Section{Spacing: "none"}, divider),
		withColumns(Section{Spacing: "none", KeepColumns: true}, "1-1", []Block{g.heading(2, "receipt_total")}, []Block{{Type: "heading", Text: total, Align: "end"}}),
		oneColumn(centered, Block{Type: "button", Label: g.t("receipt_button"), URL: link, Wide: true}, g.small("receipt_help")),
	})}
}
