package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/xuri/excelize/v2"
)

// timeBulk times the exports, the imports and the changes of many rows, and reads web's peak memory after each kind.
func (v *visitor) timeBulk(ctx context.Context, contacts int) (rows []row, err error) {
	for _, kind := range []struct {
		name string
		time func() ([]row, error)
	}{
		{"exports", func() ([]row, error) { return v.timeExports(ctx) }},
		{"imports", func() ([]row, error) { return v.timeImports(ctx, contacts/10) }},
		{"changes", func() ([]row, error) { return v.timeChanges(ctx) }},
	} {
		if err := v.restart(ctx); err != nil {
			return nil, err
		}
		timed, err := kind.time()
		if err != nil {
			return nil, err
		}
		memory, err := peakMemory([]int{v.web.PID()})
		if err != nil {
			return nil, err
		}
		rows = append(append(rows, timed...), row{work: "peak memory of web in these " + kind.name, unit: "MB", ours: memory, target: atMost(256)})
	}
	return rows, nil
}

type lineCounter int

func (c *lineCounter) Write(text []byte) (int, error) {
	*c += lineCounter(bytes.Count(text, []byte("\n")))
	return len(text), nil
}

func (v *visitor) timeExports(ctx context.Context) (rows []row, err error) {
	for _, route := range exports().routes() {
		var lines lineCounter
		took, err := v.time(ctx, request{route: route}, &lines)
		if err != nil {
			return nil, err
		}
		rows = append(rows, rate(fmt.Sprintf("export of %d rows: `%s`", lines-1, route), int(lines-1), took))
	}
	return rows, nil
}

func (v *visitor) timeImports(ctx context.Context, count int) (rows []row, err error) {
	workbook, err := contactsWorkbook(count)
	if err != nil {
		return nil, err
	}
	known := v.contacts(count)
	changed := contactsFile("email,first_name,last_name,company", "%s,%s,%s,Works in %s", count)
	for _, file := range []struct {
		work    string
		content []byte
	}{
		{"new contacts from CSV", known}, {"the same again", known},
		{"the same with a new value for each", changed}, {"new contacts from XLSX", workbook},
	} {
		start := time.Now()
		if err := v.Import(ctx, 2, bytes.NewReader(file.content)); err != nil {
			return nil, err
		}
		rows = append(rows, rate(fmt.Sprintf("import of %d rows beside them: %s", count, file.work), count, time.Since(start)))
	}
	return rows, nil
}

// timeChanges acts on a small list and on a large one, whose rates are alike if the work is linear.
func (v *visitor) timeChanges(ctx context.Context) (rows []row, err error) {
	type change struct {
		work, countSQL string
		request
	}
	members := func(list string) string { return "SELECT sum(contacts) FROM list_counts WHERE list_id = " + list }
	changes := []change{{"retry of all failures", "SELECT count(*) FROM deliveries WHERE state = 'failed' AND address <> ''", retryAll()}}
	for _, list := range []string{"8", "4"} {
		changes = append(changes,
			change{"tagging a list", members(list), adminForm("/lists/"+list, "everyone=1&change=tag&tags=spring")},
			change{"deleting that tag", members(list), adminForm("/contacts/fields", "tag=spring")},
			change{"adding a list to another", members(list), adminForm("/lists/"+list, "everyone=1&change=add&confirmed=1&list_id=9")},
			change{"unsubscribing a list", members(list), adminForm("/lists/"+list, "everyone=1&change=unsubscribe&confirmed=1&list_id="+list)},
			change{"undoing that", members(list), adminForm("/contacts/changes/${status_actions.id}/undo", "")},
			change{"deleting a list", members(list), adminForm("/lists/"+list+"/delete", "")})
	}
	changes = append(changes, change{"deleting a list's contacts", members("6"), adminForm("/lists/6", "everyone=1&delete=1")})
	for _, c := range changes {
		var count int
		if err := v.conn.QueryRow(ctx, c.countSQL).Scan(&count); err != nil {
			return nil, err
		}
		took, err := v.time(ctx, c.request, io.Discard)
		if err != nil {
			return nil, err
		}
		rows = append(rows, rate(fmt.Sprintf("%s, %d rows", c.work, count), count, took))
	}
	return rows, nil
}

func rate(work string, count int, took time.Duration) row {
	return row{work: work, unit: "rows/s", ours: float64(count) / took.Seconds()}
}

// contactsWorkbook holds the readers who follow those of contactsFile.
func contactsWorkbook(count int) ([]byte, error) {
	book := excelize.NewFile()
	defer book.Close()
	for line := range count + 1 {
		cells := []string{readerAddress(count + line), readerMark(count + line), "Lefèvre", "Porto"}
		if line == 0 {
			cells = []string{"email", "first_name", "last_name", "city"}
		}
		if err := book.SetSheetRow("Sheet1", fmt.Sprint("A", line+1), &cells); err != nil {
			return nil, err
		}
	}
	file, err := book.WriteToBuffer()
	if err != nil {
		return nil, err
	}
	return file.Bytes(), nil
}
