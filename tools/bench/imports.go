package main

import (
	"context"
	"fmt"
	"time"
)

func (b *bench) imports(ctx context.Context) error {
	var speeds []float64
	err := b.eachProduct(ctx, setup{}, func(p product, _ *sink) error {
		rowsPerSecond, err := timeImport(ctx, p, b.Recipients)
		speeds = append(speeds, rowsPerSecond)
		return err
	})
	if err != nil {
		return err
	}
	b.report.add(fmt.Sprintf("import of %d rows, with typed columns", b.Recipients), "rows/s", times(5), speeds...)
	return b.withPostlane(ctx, setup{}, fullSpeed(), func(p *postlane, s *sink) error {
		if err := p.addMembers(ctx); err != nil {
			return err
		}
		b.profile(ctx, p, "import")
		var rowsPerSecond float64
		resets, err := p.resetsDuring(ctx, s, 100*time.Millisecond, func() (err error) {
			rowsPerSecond, err = timeImport(ctx, p, 1_000_000)
			return err
		})
		if err != nil {
			return err
		}
		memory, err := peakMemory([]int{p.web.PID()})
		b.report.add("import of 1000000 rows", "rows/s", target{}, rowsPerSecond)
		b.report.add("peak memory of web meanwhile", "MB", atMost(256), memory)
		b.report.addLatency("a reset meanwhile, slowest", atMost(250), resets, 100)
		return err
	})
}

func timeImport(ctx context.Context, p product, count int) (rowsPerSecond float64, err error) {
	file := p.typedContacts(count)
	start := time.Now()
	_, err = p.importList(ctx, file)
	return float64(count) / time.Since(start).Seconds(), err
}
