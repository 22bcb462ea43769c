package main

import (
	"bytes"
	"fmt"
	"time"
)

// typedFile adds an amount, a date and a yes or no to each line of a file.
// Cells writes them in one product's way.
func typedFile(file []byte, header string, cells func(line []byte, cents int, day time.Time, yes bool) string) []byte {
	typed := bytes.NewBufferString(header + "\n")
	_, rows, _ := bytes.Cut(file, []byte("\n"))
	number := 0
	for line := range bytes.Lines(rows) {
		number++
		day := time.Date(2020, time.January, 1+number%2000, 0, 0, 0, 0, time.UTC)
		typed.WriteString(cells(bytes.TrimSpace(line), number*7919%3_000_000, day, number%3 == 0) + "\n")
	}
	return typed.Bytes()
}

// typedContacts spells its values as a French spreadsheet would.
func (p *postlane) typedContacts(count int) []byte {
	return typedFile(p.contacts(count), "email,first_name,last_name,city,spent,joined,trial", func(line []byte, cents int, day time.Time, yes bool) string {
		return fmt.Sprintf(`%s,"%d,%02d €",%s,%s`, line, cents/100, cents%100, day.Format("02/01/2006"), map[bool]string{true: "oui", false: "non"}[yes])
	})
}

// typedContacts has the values in the JSON of the last cell, which needs no understanding.
func (l *listmonk) typedContacts(count int) []byte {
	return typedFile(l.contacts(count), "email,name,attributes", func(line []byte, cents int, day time.Time, yes bool) string {
		return fmt.Sprintf(`%s,""spent"":%d.%02d,""joined"":""%s"",""trial"":%t}"`,
			bytes.TrimSuffix(line, []byte(`}"`)), cents/100, cents%100, day.Format(time.DateOnly), yes)
	})
}
