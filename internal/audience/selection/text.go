package selection

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
)

// InSearch makes a condition on contact_search fit the query's table.
func InSearch(p *Query, condition func(*Query) string) string {
	switch {
	case p.From == SearchTable:
		return "(" + condition(p) + ")"
	case p.texts != nil:
		return p.texts.find(condition).sql(p)
	}
	inner := &Query{Args: p.Args, From: SearchTable}
	sql := "EXISTS (SELECT FROM contact_search s WHERE s.id = c.id AND (" + condition(inner) + ")"
	// The planner cannot tell how common a text is, and either ending keeps it from reading the whole table.
	if p.Args = inner.Args; p.isProbe {
		return sql + " OFFSET 0)"
	}
	return sql + " AND s.id BETWEEN " + p.Add(p.First, "bigint") + " AND " + p.Add(p.Last, "bigint") + ")"
}

var likeEscapes = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

// Pattern is a folded LIKE pattern that takes the text literally.
func Pattern(p *Query, before, text, after string) string {
	return "fold(" + p.Add(before+likeEscapes.Replace(text)+after, "text") + ")"
}

// textScans answers the conditions on text while another table's scan is being
// built. Each gets a scan of its own, since a join takes two to four times as long.
type textScans struct {
	scan  func(Set) (*matches, error)
	known map[string]*matches // by the condition's SQL and parameters
	err   error               // of the first scan that failed
}

func newTextScans(ctx context.Context, q db.Querier, last int64) *textScans {
	return &textScans{known: map[string]*matches{}, scan: func(s Set) (*matches, error) { return s.matches(ctx, q, last) }}
}

func (t *textScans) find(condition func(*Query) string) *matches {
	s := Set{From: SearchTable, Where: func(p *Query) string { return InSearch(p, condition) }}
	p, sql := s.Query(0, 0)
	key := fmt.Sprintf("%s %#v", sql, p.Args)
	if t.err != nil {
		return &matches{}
	}
	if t.known[key] == nil {
		t.known[key], t.err = t.scan(s)
	}
	return t.known[key]
}

// matches are the contacts that a scan has found.
type matches struct {
	bits []byte  // one for each id, where get_bit finds it
	ids  []int64 // one more than Few, at most
}

func (s Set) matches(ctx context.Context, q db.Querier, last int64) (*matches, error) {
	m := &matches{bits: make([]byte, last/8+1)}
	build := func(from string, _ *Query) string {
		return "SELECT c.id / 64 * 64, bit_or(1::bigint << (c.id % 64)::int) " + from + " GROUP BY c.id / 64"
	}
	return m, s.Scan(ctx, q, build, func(rows pgx.Rows) error {
		var id, found int64
		_, err := pgx.ForEachRow(rows, []any{&id, &found}, func() error {
			for end := min(id+63, last); id <= end; id, found = id+1, found>>1 {
				if found&1 == 1 {
					m.add(id)
				}
			}
			return nil
		})
		return err
	})
}

func (m *matches) add(id int64) {
	if m.bits[id/8] |= 1 << (id % 8); len(m.ids) <= Few {
		m.ids = append(m.ids, id)
	}
}

// sql lists the ids if they are few, which may spare the second scan.
func (m *matches) sql(p *Query) string {
	if len(m.ids) <= Few {
		return "c.id = ANY (" + p.IDs(m.ids) + ")"
	}
	return "CASE WHEN c.id <= " + p.Add(p.Last, "bigint") + " THEN get_bit(" + p.Add(m.bits, "bytea") + ", c.id) = 1 END"
}
