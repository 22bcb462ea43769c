package selection

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"postlane/internal/platform/db"
)

// largeTable is the number of pages from which a scan is split in two.
const largeTable = 64

// Scan runs an aggregating query over the whole selection. Build makes it from
// the FROM and WHERE clauses, and read takes its rows.
//
// On a pool, two connections each scan half of a large table, and read is called
// for one half and then the other. That is a third quicker than PostgreSQL's own
// workers, which must start and map their memory each time. A contact who
// changes at that instant may be in both halves or in neither; a transaction
// gets one exact scan.
func (s Set) Scan(ctx context.Context, q db.Querier, build func(from string, p *Query) string, read func(pgx.Rows) error) error {
	var last, pages int64
	err := q.QueryRow(ctx, `
		SELECT coalesce(max(id), 0), pg_relation_size($1::text::regclass) / current_setting('block_size')::int
		FROM contacts`, string(s.table())).Scan(&last, &pages)
	if err != nil {
		return fmt.Errorf("read a table's size: %w", err)
	}
	isNarrow, err := s.IsNarrow(ctx, q)
	if err != nil {
		return err
	}
	// With less memory, activity is looked up for each contact instead of hashed once.
	settings, parts := "SET LOCAL work_mem = '64MB'", []string{"true"}
	_, isPool := q.(*pgxpool.Pool)
	isLarge := isPool && pages >= largeTable && !isNarrow
	p, texts := &Query{From: s.table(), Last: last, isProbe: isNarrow}, newTextScans(ctx, q, last)
	if isLarge {
		p.texts = texts
	}
	from := s.clauses(p)
	switch {
	case isNarrow:
		parts = []string{s.members(p, "")}
	case isLarge && !strings.Contains(from, "EXISTS"): // Each half would repeat a join's other side.
		middle := "'(" + strconv.FormatInt(pages/2, 10) + ",0)'"
		parts = []string{"c.ctid < " + middle, "c.ctid >= " + middle}
		settings += "; SET LOCAL max_parallel_workers_per_gather = 0"
	}
	const part = "\x00" // No SQL holds it.
	sql := build(from+" AND "+part, p)
	if texts.err != nil {
		return texts.err
	}
	var reading sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	for _, condition := range parts {
		group.Go(func() error {
			return pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
				if _, err := tx.Exec(ctx, settings); err != nil {
					return err
				}
				rows, _ := tx.Query(ctx, strings.Replace(sql, part, condition, 1), p.Args...)
				defer rows.Close()
				reading.Lock()
				defer reading.Unlock()
				return read(rows)
			})
		})
	}
	if err := group.Wait(); err != nil {
		return fmt.Errorf("scan contacts: %w", err)
	}
	return nil
}

// IsNarrow reports whether the set's lists hold so few of all contacts that
// looking at each member is quicker than a scan.
func (s Set) IsNarrow(ctx context.Context, q db.Querier) (isNarrow bool, err error) {
	if s.Lists == nil {
		return false, nil
	}
	err = q.QueryRow(ctx, `
		SELECT coalesce(16 * sum(contacts) FILTER (WHERE list_id = ANY ($1) AND status = ANY ($2))
		                   < sum(contacts) FILTER (WHERE list_id = 0), true)
		FROM list_counts`, s.Lists, s.Statuses).Scan(&isNarrow)
	if err != nil {
		return false, fmt.Errorf("read the lists' sizes: %w", err)
	}
	return isNarrow, nil
}

// Sum is Scan for a list of counts, which it adds to totals.
func (s Set) Sum(ctx context.Context, q db.Querier, counts func(*Query) string, totals ...*int64) error {
	build := func(from string, p *Query) string { return "SELECT ARRAY[" + counts(p) + "] " + from }
	return s.Scan(ctx, q, build, func(rows pgx.Rows) error {
		counted, err := pgx.CollectOneRow(rows, pgx.RowTo[[]int64])
		for i, count := range counted {
			*totals[i] += count
		}
		return err
	})
}

// Count returns how many contacts there are, and their ids if they are few.
func (s Set) Count(ctx context.Context, q db.Querier) (total int64, ids []int64, err error) {
	aggregates := "count(*), CASE WHEN count(*) <= " + strconv.Itoa(Few) + " THEN gather_ids(c.id) END"
	if isCommon, err := s.IsCommon(ctx, q); err != nil {
		return 0, nil, err
	} else if isCommon {
		aggregates = "count(*), NULL::bigint[]"
	}
	build := func(from string, _ *Query) string { return "SELECT " + aggregates + " " + from }
	err = s.Scan(ctx, q, build, func(rows pgx.Rows) error {
		var count int64
		var found []int64
		_, err := pgx.ForEachRow(rows, []any{&count, &found}, func() error { return nil })
		total, ids = total+count, append(ids, found...)
		return err
	})
	if int64(len(ids)) != total || total > Few {
		ids = nil
	}
	return total, ids, err
}

// IsCommon looks at a few stretches of contacts, to spare gathering ids that
// would be too many to use.
func (s Set) IsCommon(ctx context.Context, q db.Querier) (isCommon bool, err error) {
	const stretch = 400
	last, err := LastID(ctx, q)
	if err != nil || last < 10*Few {
		return false, err
	}
	p, from := s.Probe(last)
	err = q.QueryRow(ctx, `
		SELECT bool_and(EXISTS (SELECT `+from+` AND c.id BETWEEN start AND start + `+p.Add(stretch, "bigint")+` OFFSET 5))
		FROM unnest(`+p.IDs([]int64{1, last / 3, 2 * last / 3, last - stretch})+`) start`, p.Args...).Scan(&isCommon)
	if err != nil {
		return false, fmt.Errorf("sample contacts: %w", err)
	}
	return isCommon, nil
}
