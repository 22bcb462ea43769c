package api

import (
	"cmp"
	"slices"
)

// Paging is embedded in the input of every call that lists things.
type Paging struct {
	Limit  int   `query:"limit" default:"50" minimum:"1" maximum:"1000" doc:"The most items on one page."`
	Cursor int64 `query:"cursor" minimum:"0" doc:"The next_cursor of the page before."`
}

// pageOf is one page of a listing.
type pageOf[T any] struct {
	Items      []T   `json:"items" nullable:"false"`
	NextCursor int64 `json:"next_cursor,omitempty" doc:"Missing on the last page."`
}

func newPage[Row, Item any](rows []Row, next int64, show func(Row) Item) *reply[pageOf[Item]] {
	return &reply[pageOf[Item]]{pageOf[Item]{Items: convert(rows, show), NextCursor: next}}
}

// cut takes the rows of a query that asked for one more than the limit.
func cut[Row any](rows []Row, limit int, id func(Row) int64) (page []Row, next int64) {
	if len(rows) <= limit {
		return rows, 0
	}
	return rows[:limit], id(rows[limit-1])
}

// pageOfAll pages, by id, through things that are few enough to read at once.
func pageOfAll[Row, Item any](all []Row, p Paging, id func(Row) int64, show func(Row) Item) *reply[pageOf[Item]] {
	all = slices.DeleteFunc(all, func(row Row) bool { return id(row) <= p.Cursor })
	slices.SortFunc(all, func(a, b Row) int { return cmp.Compare(id(a), id(b)) })
	rows, next := cut(all, p.Limit, id)
	return newPage(rows, next, show)
}
