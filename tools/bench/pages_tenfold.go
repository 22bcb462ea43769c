package main

import (
	"context"
	"io"
	"strconv"
	"strings"
)

// tenfold brings a seeded installation to ten times the usual number of
// things. In a request, # counts from 1.
func tenfold() []manyOf {
	const (
		rule = `{"match": "all", "conditions": [{"subject": "tag", "operator": "is", "value": "topic #"},
			{"subject": "field", "field": "detail_#", "operator": "contains", "value": "e"}]}`
		list = `"list_id": ${lists.id}`
	)
	text := strings.Repeat(`The harbour road [reopens](https://example.org/articles/#) for {{ first_name }}.\n\n`, 60)
	mail := `"subject": "News #", "body": "` + text + `"`
	series := func(name, trigger string) []request {
		step := `{"type": "wait", "seconds": 86400}, {"type": "mail", ` + mail + `}`
		return []request{
			call("POST", "/automations", `{"name": "`+name+` #", `+list+`, "trigger": `+trigger+`, "steps": [`+step+","+step+","+step+`]}`),
			call("POST", "/automations/${automations.id}/start", ""),
		}
	}
	return []manyOf{
		{200, script{call("PUT", "/fields/detail_#", `{"type": "text"}`)}},
		{200, script{call("PATCH", "/contacts/#", `{"tags": ["topic #"], "fields": {"detail_#": "Some value"}}`)}},
		{90, script{
			call("POST", "/lists", `{"name": "Topic #", "public": true}`),
			call("POST", "/bulk-actions", `{"contacts": {"tag": "topic #"}, "change": "add", `+list+`}`),
			call("POST", "/forms", `{"name": "Topic #", "list_ids": [${lists.id}], "questions": [{"field": "detail_#"}]}`),
		}},
		{130, script{call("POST", "/segments", `{"name": "Topic #", "rule": `+rule+`}`)}},
		{200, script{call("PUT", "/templates/notice-#", `{"variants": [{`+mail+`}]}`)}},
		{30, script{call("POST", "/campaigns", `{"list_ids": [2], `+mail+`}`)}},
		{25, series("Welcome", `{"type": "subscribed"}`)},
		{25, series("Interest", `{"type": "tagged", "tag": "topic #"}`)},
		{25, series("Segment", `{"type": "segment", "segment_id": #}`)},
		{25, series("Renewal", `{"type": "date", "field": "renewal", "days": #}`)},
	}
}

type manyOf struct {
	count  int
	script script
}

// pastCampaigns are 260 more, older than the seeded ones, with counts but without their mails.
const pastCampaigns = `
	WITH copies AS (
		INSERT INTO campaigns (status, name, sender, reply_to, layout_id, variants, bodies, list_ids, segment_ids,
			exclude_list_ids, exclude_segment_ids, track, send_ahead, in_archive, started_at, ended_at, fanned_out)
		SELECT status, 'Back issue ' || n, sender, reply_to, layout_id, variants, bodies, list_ids, segment_ids, exclude_list_ids, exclude_segment_ids,
			track, send_ahead, in_archive, started_at - n * interval '1 day', ended_at - n * interval '1 day', fanned_out
		FROM campaigns, generate_series(1, 260) n WHERE id = 1 RETURNING id, started_at
	)
	INSERT INTO delivery_tallies (stream_id, at, priority, writer, sent, failed, skipped, first_id, last_id)
	SELECT id, started_at, 0, 0, 100, 0, 0, 0, 0 FROM copies`

func (v *visitor) growTenfold(ctx context.Context) error {
	for _, many := range tenfold() {
		for n := 1; n <= many.count; n++ {
			for _, r := range many.script {
				number := strings.NewReplacer("#", strconv.Itoa(n))
				if _, err := v.time(ctx, request{route: number.Replace(r.route), body: number.Replace(r.body)}, io.Discard); err != nil {
					return err
				}
			}
		}
	}
	if _, err := v.conn.Exec(ctx, pastCampaigns+"; ANALYZE"); err != nil {
		return err
	}
	// This makes their posts, so that the installation is at rest.
	_, err := v.time(ctx, request{route: "GET /archive"}, io.Discard)
	return err
}
