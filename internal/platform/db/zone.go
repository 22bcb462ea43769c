package db

import (
	"context"
	"fmt"
	"time"
)

// TimeZone returns the installation's. Segments, automations and mail count days in it.
func TimeZone(ctx context.Context, q Querier) (*time.Location, error) {
	var name string
	if err := q.QueryRow(ctx, `SELECT installation_zone()`).Scan(&name); err != nil {
		return nil, fmt.Errorf("read the time zone: %w", err)
	}
	return time.LoadLocation(name)
}

// ZoneName spells a time zone as the zone database does: "Europe/Paris" for
// "europe/paris". An unknown name comes back as it is. Go cannot list its
// zones, but PostgreSQL can.
func ZoneName(ctx context.Context, q Querier, typed string) (name string, err error) {
	if _, err := time.LoadLocation(typed); err == nil {
		return typed, nil
	}
	err = q.QueryRow(ctx, `SELECT coalesce(min(name), $1) FROM pg_timezone_names WHERE lower(name) = lower($1)`, typed).Scan(&name)
	if err != nil {
		return "", fmt.Errorf("look up a time zone: %w", err)
	}
	return name, nil
}
