package document_test

import (
	"reflect"
	"testing"

	"postlane/internal/campaign"
	"postlane/internal/testenv"
	"postlane/internal/transactional"
	"postlane/internal/writing/content"
	"postlane/internal/writing/document"
)

const documentsOfSchema13 = `
	INSERT INTO images (file, name, width, height, data) VALUES ('ab-400x96.png', 'logo', 400, 96, '');
	INSERT INTO layouts (name, html) VALUES ('Mine', '<html><body>Mine {{ content }}</body></html>');
	UPDATE brand SET name = 'Tea House', color = '#0f766e', address = '1 Quay', logo_id = 1, layout_id = 2;
	INSERT INTO campaigns (status, layout_id, name, sender, reply_to, format, variants, bodies, list_ids, segment_ids,
		exclude_list_ids, exclude_segment_ids, track, send_ahead, in_archive)
	SELECT status, layout_id, 'March', '', '', 'html',
		'[{"language": "fr", "subject": "Été", "preheader": "Vite"}, {"language": "de", "subject": "Sommer", "preheader": ""}]',
		'{<p>Salut</p>,<p>Hallo</p>}', '{}', '{}', '{}', '{}', false, false, false
	FROM (VALUES ('finished', 4), ('finished', 0), ('paused', 99), ('draft', 4)) kinds (status, layout_id);
	INSERT INTO message_templates (name, format, variants, sample)
	VALUES ('receipt', 'text', '[{"language": "fr", "subject": "Reçu", "body": "Merci"}, {"language": "en", "subject": "Receipt", "body": "Thanks"}]', '');
	INSERT INTO system_mails VALUES ('reset', 'fr', 'Vite', '{{ reset_url }}')`

func TestDocumentsOfSchema13OpenWholeAndSentOnesKeepTheirLook(t *testing.T) {
	ctx, pool := t.Context(), testenv.Upgraded(t, 13, documentsOfSchema13)
	library := content.NewLibrary(testenv.Links(testenv.Config(t)))
	before, err := library.Current(ctx, pool)
	testenv.Must(t, err)
	_, err = pool.Exec(ctx, `UPDATE layouts SET html = 'New {{ content }}' WHERE id = 4; UPDATE brands SET name = 'Renamed', layout_id = 1; UPDATE content_version SET version = version + 1`)
	testenv.Must(t, err)
	today, err := library.Current(ctx, pool)
	testenv.Must(t, err)
	want := func(what string, got document.Document, variants ...document.Variant) {
		t.Helper()
		if !reflect.DeepEqual(got.Variants, variants) {
			t.Errorf("%s is\n%+v, want\n%+v", what, got.Variants, variants)
		}
	}

	for id, branding := range map[int64]*content.Branding{1: before, 2: before, 3: before, 4: today} {
		c, err := campaign.Get(ctx, pool, id)
		testenv.Must(t, err)
		want("a campaign", c.Document, document.Variant{Language: "fr", Format: "html", Subject: "Été", Preheader: "Vite", Body: "<p>Salut</p>"},
			document.Variant{Language: "de", Format: "html", Subject: "Sommer", Body: "<p>Hallo</p>"})
		if got, want := c.Design(today), branding.Design(c.LayoutID); got.Layout != want.Layout || got.Brand != want.Brand {
			t.Errorf("campaign %d has the design\n%+v, want\n%+v", id, got, want)
		}
	}
	template, err := transactional.TemplateNamed(ctx, pool, "receipt")
	testenv.Must(t, err)
	want("the template", template.Document, document.Variant{Language: "fr", Format: "text", Subject: "Reçu", Body: "Merci"},
		document.Variant{Language: "en", Format: "text", Subject: "Receipt", Body: "Thanks"})
	reset, err := today.Wording(content.Reset)
	testenv.Must(t, err)
	want("the reset", document.Of(reset.Variants[:2]...), content.Reset.Original("en"), document.Variant{Language: "fr", Format: "markdown", Subject: "Vite", Body: "{{ reset_url }}"})
}
