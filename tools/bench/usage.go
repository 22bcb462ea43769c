package main

import (
	"fmt"
	"os"
	"time"

	"github.com/prometheus/procfs"
)

// peakMemory adds up the highest resident size that each process has had, in MB.
func peakMemory(pids []int) (megabytes float64, err error) {
	for _, pid := range pids {
		proc, err := procfs.NewProc(pid)
		if err != nil {
			return 0, err
		}
		status, err := proc.NewStatus()
		if err != nil {
			return 0, err
		}
		megabytes += float64(status.VmHWM) / 1e6
	}
	return megabytes, nil
}

// tick is the unit of CPU times in /proc.
const tick = 10 * time.Millisecond

// cpuTimes is the CPU time used so far by the product, PostgreSQL, RabbitMQ,
// and this program, which is the sink and the client.
type cpuTimes [4]time.Duration

func (b *bench) cpuTimes(p product) (used cpuTimes, err error) {
	group := map[int]int{b.Postgres.PID(): 1, b.RabbitMQ.PID(): 2, os.Getpid(): 3}
	for _, pid := range p.pids() {
		group[pid] = 0
	}
	all, err := procfs.AllProcs()
	if err != nil {
		return used, err
	}
	stats := map[int]procfs.ProcStat{}
	for _, proc := range all {
		if stat, err := proc.Stat(); err == nil { // Otherwise it has just ended.
			stats[proc.PID] = stat
		}
	}
	for pid, stat := range stats {
		for ancestor := pid; ancestor != 0; ancestor = stats[ancestor].PPID {
			if index, found := group[ancestor]; found {
				// A child that has ended, such as a session of PostgreSQL, counts in its parent.
				ticks := int(stat.UTime+stat.STime) + stat.CUTime + stat.CSTime
				used[index] += time.Duration(ticks) * tick
				break
			}
		}
	}
	return used, nil
}

func (b *bench) addCPU(work string, count int, runs ...cpuTimes) {
	for index, part := range []string{"the product", "PostgreSQL", "RabbitMQ", "the sink and client"} {
		var figures []float64
		for _, used := range runs {
			figures = append(figures, float64(used[index].Microseconds())/float64(count))
		}
		b.report.add(fmt.Sprintf("%s, in %s", work, part), "µs", target{}, figures...)
	}
}

func (used cpuTimes) since(before cpuTimes) cpuTimes {
	for index := range used {
		used[index] -= before[index]
	}
	return used
}
