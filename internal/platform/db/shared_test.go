package db

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestCrowdSharesAReadThatBeganAfterItAsked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reads := 0
		shared := NewShared(func(context.Context) (time.Time, error) {
			began := time.Now()
			reads++
			time.Sleep(time.Second)
			return began, nil
		})

		var crowd sync.WaitGroup
		for range 100 {
			time.Sleep(time.Millisecond)
			crowd.Go(func() {
				asked := time.Now()
				if began, err := shared.Get(t.Context()); err != nil || began.Before(asked) {
					t.Errorf("asked at %v, and got a read of %v: %v", asked, began, err)
				}
			})
		}
		crowd.Wait()

		if reads != 2 {
			t.Errorf("%d reads, want one for the first caller and one for all who waited", reads)
		}
	})
}
