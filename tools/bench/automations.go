package main

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/testenv/programs"
)

func dayLongWait() programs.Step { return programs.Step{Type: "wait", Seconds: 24 * 60 * 60} }

func letterStep() programs.Step {
	subject, html, _ := standardLetter.write(dialect{
		firstName: "{{ first_name }}", lastName: "{{ last_name }}", city: "{{ city }}", unsubscribe: "{{ unsubscribe_url }}",
	})
	return programs.Step{Type: "mail", Subject: subject, Format: "html", Body: html}
}

func (p *postlane) startSeries(ctx context.Context, list int64, event string, steps ...programs.Step) (int64, error) {
	trigger := programs.Trigger{Type: "event", Name: event}
	if event == "" {
		trigger.Type = "subscribed"
	}
	return p.StartAutomation(ctx, programs.Automation{Name: "Series", ListID: list, Trigger: trigger, Steps: steps, Track: true})
}

// enrolAll starts a series for a whole list, and returns once everybody is in its first wait.
// It gives the time that the request to enrol them took.
func (p *postlane) enrolAll(ctx context.Context, list int64, count int) (time.Duration, error) {
	id, err := p.startSeries(ctx, list, "", dayLongWait(), letterStep())
	if err != nil {
		return 0, err
	}
	start := time.Now()
	if err := p.Enrol(ctx, id, count); err != nil {
		return 0, err
	}
	answered := time.Since(start)
	return answered, p.awaitSQL(ctx, fmt.Sprintf(`SELECT NOT EXISTS (SELECT FROM automation_backlogs)
		AND NOT EXISTS (SELECT FROM automation_runs WHERE place = (SELECT entrance FROM automations WHERE id = %d))`, id))
}

// steps makes the waits of many people run out at once.
func (b *bench) steps(ctx context.Context) error {
	return b.withPostlane(ctx, setup{}, fullSpeed(), func(p *postlane, s *sink) error {
		if err := p.addMembers(ctx); err != nil {
			return err
		}
		list, err := p.importList(ctx, p.contacts(b.Recipients))
		if err != nil {
			return err
		}
		if _, err := p.enrolAll(ctx, list, b.Recipients); err != nil {
			return err
		}
		p.stop()
		for _, sql := range []string{`UPDATE automation_runs SET arrived_at = arrived_at - interval '1 day'`, "VACUUM ANALYZE", "CHECKPOINT"} {
			if err := execSQL(ctx, p.database, sql); err != nil {
				return err
			}
		}
		if err := p.mailer.Start(ctx); err != nil {
			return err
		}
		if err := p.web.Start(ctx); err != nil {
			return err
		}
		b.profile(ctx, p, "steps")
		var stored time.Duration
		start := time.Now()
		resets, err := p.resetsDuring(ctx, s, 100*time.Millisecond, func() error {
			err := p.awaitSQL(ctx, fmt.Sprintf(`SELECT coalesce(sum(waiting + sent), 0) >= %d FROM delivery_tallies WHERE stream_id <> 0`, b.Recipients))
			if stored = time.Since(start); err != nil {
				return err
			}
			return s.await(ctx, b.Recipients)
		})
		if err != nil {
			return err
		}
		memory, err := peakMemory(p.pids())
		if err != nil {
			return err
		}
		b.report.add(fmt.Sprintf("%d due steps become mail, while it is being sent", b.Recipients), "steps/s", atLeast(10_000), float64(b.Recipients)/stored.Seconds())
		b.report.add("the same, of 10 KB, at the relay", "mails/s", target{}, perSecond(s.readerTimes()))
		b.report.add("peak memory meanwhile", "MB", atMost(256), memory)
		b.report.addLatency("a reset meanwhile, slowest", atMost(250), resets, 100)
		return s.verify(b.Recipients, standardLetter.check)
	})
}

// waiting compares an idle installation before and after its contacts have all entered a series.
func (b *bench) waiting(ctx context.Context) error {
	return b.withPostlane(ctx, setup{}, nil, func(p *postlane, _ *sink) error {
		list, err := p.importList(ctx, p.contacts(b.Contacts))
		if err != nil {
			return err
		}
		if _, err := p.startSeries(ctx, list, "never", dayLongWait(), letterStep()); err != nil {
			return err
		}
		without, err := b.idleLoad(ctx, p)
		if err != nil {
			return err
		}
		start := time.Now()
		answered, err := p.enrolAll(ctx, list, b.Contacts)
		if err != nil {
			return err
		}
		b.report.add(fmt.Sprintf("the request to enrol %d subscribers", b.Contacts), "ms", atMost(100), milliseconds(answered))
		b.report.add(fmt.Sprintf("%d subscribers enter a series and reach its first wait", b.Contacts), "people/s", target{}, float64(b.Contacts)/time.Since(start).Seconds())
		with, err := b.idleLoad(ctx, p)
		if err != nil {
			return err
		}
		b.report.add("Postlane and PostgreSQL at rest, with nobody waiting", "% of a core", target{}, without)
		b.report.add(fmt.Sprintf("the same with %d waiting", b.Contacts), "% of a core", atMost(math.Ceil(without+1)), with)
		start = time.Now()
		var last struct{ Items []struct{ ID int64 } }
		if err := p.Do(ctx, http.MethodGet, "/automations", nil, &last); err != nil {
			return err
		}
		_, err = p.People(ctx, last.Items[1].ID)
		b.report.add("counting them at each step", "ms", atMost(200), milliseconds(time.Since(start)))
		return err
	})
}

// idleLoad first does the vacuum that PostgreSQL would soon do by itself.
func (b *bench) idleLoad(ctx context.Context, p *postlane) (percent float64, err error) {
	const span = 10 * time.Second
	for _, sql := range []string{"VACUUM ANALYZE", "CHECKPOINT"} {
		if err := execSQL(ctx, p.database, sql); err != nil {
			return 0, err
		}
	}
	before, err := b.cpuTimes(p)
	if err != nil {
		return 0, err
	}
	if err := pause(ctx, span); err != nil {
		return 0, err
	}
	after, err := b.cpuTimes(p)
	used := after.since(before)
	return 100 * (used[0] + used[1]).Seconds() / span.Seconds(), err
}

// events times both calls in one installation. Each event starts a run.
func (b *bench) events(ctx context.Context) error {
	count := b.Recipients / 2
	return b.withPostlane(ctx, setup{}, fullSpeed(), func(p *postlane, s *sink) error {
		list, err := p.importList(ctx, p.contacts(count))
		if err != nil {
			return err
		}
		id, err := p.startSeries(ctx, list, "cart", dayLongWait(), letterStep())
		if err != nil {
			return err
		}
		messages, err := postEach(ctx, apiClients, count, p.messageRequest)
		if err != nil {
			return err
		}
		if err := s.await(ctx, count); err != nil {
			return err
		}
		b.profile(ctx, p, "events")
		events, err := postEach(ctx, apiClients, count, p.eventRequest)
		if err != nil {
			return err
		}
		b.report.add(fmt.Sprintf("%d transactional mails by API, %d clients", count, apiClients), "requests/s", target{}, messages)
		b.report.add("as many events, each of which starts a run", "requests/s", atLeast(math.Round(messages/2)), events)
		people, err := p.People(ctx, id)
		if err == nil && people.UnderWay != count {
			return fmt.Errorf("%d events started %d runs", count, people.UnderWay)
		}
		return err
	})
}

func (p *postlane) eventRequest(ctx context.Context, reader int) (*http.Request, error) {
	return jsonRequest(ctx, http.MethodPost, p.URL+"/api/v1/events", "Bearer "+p.Key, struct {
		Email string            `json:"email"`
		Name  string            `json:"name"`
		Data  map[string]string `json:"data"`
	}{readerAddress(reader), "cart", map[string]string{"item": "Linen shirt", "url": "https://example.org/cart/" + readerMark(reader)}})
}

// triggered times an event's mail behind 10,000 newsletters at the default rate.
func (b *bench) triggered(ctx context.Context) error {
	return b.withPostlane(ctx, setup{connections: 3}, nil, func(p *postlane, s *sink) error {
		const samples = 12
		file := []byte("email\n")
		for number := range samples {
			file = append(file, memberAddress(number)+"\n"...)
		}
		list, err := p.importList(ctx, file)
		if err != nil {
			return err
		}
		campaign, err := b.prepare(ctx, p, standardLetter, 10_000)
		if err != nil {
			return err
		}
		if _, err := p.startSeries(ctx, list, "cart", letterStep()); err != nil {
			return err
		}
		if err := p.send(ctx, campaign); err != nil {
			return err
		}
		var asked []time.Time
		for number := range samples {
			if err := pause(ctx, 1130*time.Millisecond); err != nil {
				return err
			}
			asked = append(asked, time.Now())
			if err := p.ReportEvent(ctx, memberAddress(number), "cart"); err != nil {
				return err
			}
		}
		latencies, err := resetLatencies(ctx, s, asked)
		if err == nil {
			b.report.addLatency("at `200/min`: an event's mail behind 10000 newsletters, slowest", atMost(2000), latencies, 100)
		}
		return err
	})
}

// awaitSQL waits until a query gives true.
func (p *postlane) awaitSQL(ctx context.Context, sql string) error {
	conn, err := pgx.Connect(ctx, p.database)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	for holds := false; err == nil && !holds; {
		if err = pause(ctx, 50*time.Millisecond); err == nil {
			err = conn.QueryRow(ctx, sql).Scan(&holds)
		}
	}
	return err
}

// automationCalls and automationForms are for the scenario "pages". List 10 is a small one.
func automationCalls() script {
	const one = "/automations/${automations.id}"
	const plan = `{"name": "Series $n", "list_id": 10, "trigger": {"type": "tagged", "tag": "series"}, "steps": [
		{"type": "wait", "seconds": 86400}, {"type": "mail", "subject": "Welcome", "body": "Hello"}]}`
	return script{
		call("POST", "/automations", plan), call("POST", one+"/start", ""), call("PUT", one, plan), call("POST", one+"/pause", ""), call("POST", one+"/resume", ""),
		call("GET", "/automations", ""), call("GET", one, ""), call("GET", one+"/backlog", ""), call("POST", one+"/backlog", `{"people": 0}`), call("GET", one+"/runs", ""),
		call("POST", "/events", `{"email": "$address", "name": "cart"}`), call("DELETE", one+"/runs/$reader", ""), call("DELETE", one, ""),
	}
}

func automationForms() script {
	const one, mail = "/automations/${automations.id}", "type=mail&format=markdown&language=en&subject=Welcome&body=Hello"
	open := func(path string) request { return request{route: "GET /admin" + path} }
	return script{
		open("/automations/new?recipe=welcome"), adminForm("/automations/new", "recipe=welcome&name=Series+$n&list_id=10&trigger.type=tagged&trigger.tag=series"),
		open(one + "/settings"), open(one + "/add"), adminForm(one+"/steps/pause", "type=wait&seconds=1&unit=days"), open(one + "/steps/pause"),
		adminForm(one+"/mails/first", mail), open(one + "/mails/first"), adminForm(one+"/mails/first/preview", mail),
		adminForm(one+"/steps/first/move", "past=pause"), open(one + "/start"), adminForm(one+"/start", ""), open(one), open("/automations"), open(one + "/people"),
		adminForm(one+"/people/$reader/remove", ""), adminForm(one+"/steps/first/delete", ""), adminForm(one+"/pause", ""), adminForm(one+"/resume", ""), adminForm(one+"/delete", ""),
	}
}
