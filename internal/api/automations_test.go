package api

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/automation"
	"postlane/internal/testenv"
)

const cartSeries = `{"name": "Cart", "list_id": 1, "trigger": {"type": "event", "name": "cart"}, "stop_on_event": "checkout", "track": true, "steps": [
	{"type": "wait", "seconds": 3600},
	{"type": "mail", "key": "reminder", "subject": "Your {{ event.item }}", "format": "markdown", "body": "It waits."},
	{"type": "wait_until", "weekdays": ["friday", "monday"], "hour": 9},
	{"type": "branch", "if": "clicked", "yes": [{"type": "add_tag", "tag": "keen"}]}]}`

func withCartSeries(t *testing.T) client {
	c := newClient(t)
	c.want("POST /lists", `{"name": "Shop"}`, http.StatusCreated, `{"id": 1}`)
	c.want("POST /contacts", `{"email": "ana@example.org", "list_ids": [1]}`, http.StatusCreated, `{"id": 1}`)
	c.want("POST /automations", cartSeries, http.StatusCreated, `{"id": 1, "status": "draft",
		"steps": [{"seconds": 3600}, {"body": "It waits."}, {"weekdays": ["monday", "friday"]}, {"mail": "reminder", "yes": [{"tag": "keen"}]}]}`)
	return c
}

func TestAutomationFromItsCreationToItsDeletion(t *testing.T) {
	c := withCartSeries(t)

	c.want("POST /automations/1/pause", "", http.StatusConflict, "")
	for _, step := range [][2]string{{"start", "live"}, {"start", "live"}, {"pause", "paused"}, {"resume", "live"}} {
		c.want("POST /automations/1/"+step[0], "", http.StatusOK, `{"status": "`+step[1]+`"}`)
	}
	c.want("POST /events", `{"email": "Ana@example.org", "name": "cart", "data": {"item": "tea"}}`, http.StatusAccepted, `{"contact_id": 1}`)
	c.want("GET /automations/1", "", http.StatusOK, `{"people": {"entered": 1, "under_way": 1}, "steps": [{"counts": {"waiting": 1}}, {}, {}, {}]}`)
	c.want("GET /automations/1/runs", "", http.StatusOK, `{"items": [{"email": "ana@example.org", "state": "waiting"}]}`)
	c.want("POST /events", `{"email": "ana@example.org", "name": "checkout"}`, http.StatusAccepted, "")
	c.want("GET /automations/1", "", http.StatusOK, `{"people": {"under_way": 0, "ended": {"stopped": 1}}}`)
	c.want("GET /automations", "", http.StatusOK, `{"items": [{"name": "Cart", "status": "live"}]}`)
	c.want("GET /contacts/1/history", "", http.StatusOK, `{"items": [{"name": "checkout"}, {"name": "cart", "data": {"item": "tea"}}, {}]}`)
	c.want("DELETE /lists/1", "", http.StatusConflict, "").Want(http.StatusConflict, "Cart")
	c.want("DELETE /automations/1", "", http.StatusNoContent, "")

	c.want("GET /automations/1", "", http.StatusNotFound, "")
	c.want("DELETE /lists/1", "", http.StatusNoContent, "")
}

func TestLoadingTheSameFileAgainKeepsEveryStep(t *testing.T) {
	c := withCartSeries(t)
	stepsOf := func(body string) string {
		return body[strings.Index(body, `"steps"`):strings.Index(body, `"stop_on_event"`)]
	}
	before := stepsOf(c.want("POST /automations/1/start", "", http.StatusOK, "").Body)

	after := stepsOf(c.want("PUT /automations/1", cartSeries, http.StatusOK, "").Body)

	if after != before {
		t.Errorf("the steps were\n%s\nand are\n%s", before, after)
	}
	c.want("PUT /automations/1", `{"name": "Cart", "list_id": 1, "trigger": {"type": "event", "name": "cart"}, "track": true, `+strings.TrimSuffix(before, ",")+`}`, http.StatusOK, "")
}

func TestAStepsUnknownLayoutIsRefused(t *testing.T) {
	c := newClient(t)
	c.want("POST /lists", `{"name": "News"}`, 201, "")
	c.want("POST /automations", `{"name": "Welcome", "list_id": 1, "trigger": {"type": "subscribed"},
		"steps": [{"type": "mail", "subject": "s", "body": "b", "layout_id": 99}]}`, 422, `{"errors": [{"location": "body.steps"}]}`)
}

func TestRefusalsNameTheStep(t *testing.T) {
	c := withCartSeries(t)
	c.want("PUT /automations/1", strings.Replace(cartSeries, "It waits.", "", 1), http.StatusOK, "")

	c.want("POST /automations/1/start", "", http.StatusUnprocessableEntity, "").Want(http.StatusUnprocessableEntity, "Step 2: ", "steps[1].body")
	c.want("PUT /automations/1", strings.Replace(cartSeries, `"keen"`, `"a,b"`, 1), http.StatusUnprocessableEntity, "").
		Want(http.StatusUnprocessableEntity, "Step 5: ", "steps[3].yes[0].tag")
	c.want("PUT /automations/1", strings.Replace(cartSeries, `"list_id": 1`, `"list_id": 7`, 1), http.StatusUnprocessableEntity, "")
}

func TestEventsThatAreBadRepeatedOrOfStrangers(t *testing.T) {
	c := withCartSeries(t)

	for _, body := range []string{
		`{"email": "ana", "name": "cart"}`, `{"email": "ana@example.org", "name": " "}`, `{"email": "ana@example.org", "name": "a\u0000b"}`,
		`{"email": "ana@example.org", "name": "cart", "data": [1]}`,
	} {
		c.want("POST /events", body, http.StatusUnprocessableEntity, "")
	}
	c.want("POST /events", `{"email": "ana@example.org", "name": "cart", "data": {"a": "`+strings.Repeat("x", 200_000)+`"}}`, http.StatusRequestEntityTooLarge, "")
	c.with(staff.ScopeSend).want("POST /events", `{"email": "ana@example.org", "name": "cart"}`, http.StatusForbidden, "")
	c.want("POST /events", `{"email": "stranger@example.org", "name": "cart"}`, http.StatusAccepted, `{"contact_id": null}`)
	c.http.Header.Set("Idempotency-Key", "order-7")
	for range 2 {
		c.want("POST /events", `{"email": "ana@example.org", "name": "cart", "data": {"note": "\u0000"}}`, http.StatusAccepted, `{"contact_id": 1}`)
	}

	c.want("GET /contacts/1/history", "", http.StatusOK, `{"items": [{"name": "cart"}, {}]}`)
}

func TestBacklogNeedsItsCountAndARunCanBeEnded(t *testing.T) {
	c := withCartSeries(t)
	c.want("PUT /automations/1", `{"name": "Welcome", "list_id": 1, "trigger": {"type": "subscribed"}, "steps": [{"type": "wait", "seconds": 60}]}`, http.StatusOK, "")
	c.want("POST /automations/1/start", "", http.StatusOK, `{"people": {"entered": 0}}`)

	c.want("GET /automations/1/backlog", "", http.StatusOK, `{"people": 1}`)
	c.want("POST /automations/1/backlog", `{"people": 0}`, http.StatusConflict, "")
	c.want("POST /automations/1/backlog", `{"people": 1}`, http.StatusOK, `{"people": 1}`)
	for range 2 { // It lists them, and then begins their runs.
		_, err := automation.Worker{DB: c.site.DB}.Advance(t.Context(), time.Now())
		testenv.Must(t, err)
	}
	c.want("DELETE /automations/1/runs/1", "", http.StatusNoContent, "")

	c.want("GET /automations/1/runs?state=removed", "", http.StatusOK, `{"items": [{"contact_id": 1}]}`)
	c.wantAudit("created", "started", "added", "removed")
}
