package automation_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"postlane/internal/automation"
)

// Whatever is edited, paused and repeated, in whatever order and with two web
// processes: nobody gets a step twice, nobody gets mail while away or after
// finishing, nobody is stranded, and a step that stood still reaches all who stayed.
func TestEachStepGoesAtMostOnceThroughEditsPausesAndRepeats(t *testing.T) {
	f := newFixture(t)
	var made int
	unique := func(prefix string) string { made++; return fmt.Sprint(prefix, made) }
	keyed := func(s automation.Step) automation.Step { s.Key = automation.NewKey(); return s }

	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 0))
		t.Log("seed", seed)
		f.list = f.List(unique("List"), 0)
		id := f.start(f.plan(onEvent("go"), mail(unique("M")), wait(day), mail(unique("M")), wait(day), mail("Last")))
		names, ids := []string{unique("p"), unique("p"), unique("p")}, map[string]int64{}
		for _, name := range names {
			ids[name] = f.join(name)
		}
		entered, away := map[string]bool{}, map[string]bool{}
		frozen := map[string]int{} // How many mails they had when their run ended.
		person := func() string { return names[random.IntN(len(names))] }
		// The last step stays where it is.
		edit := func(change func(steps automation.Steps, i int) automation.Steps) func() {
			return func() {
				f.edit(id, func(p *automation.Plan) {
					last := len(p.Steps) - 1
					i := random.IntN(max(last, 1))
					p.Steps = append(change(slices.Clone(p.Steps[:last]), i), p.Steps[last])
				})
			}
		}
		trigger := func() {
			name := person()
			f.report(name, "go", "")
			entered[name] = entered[name] || !away[name]
		}
		work := func() {
			var processes sync.WaitGroup
			processes.Go(f.work)
			processes.Go(f.work)
			processes.Wait()
		}
		actions := []func(){
			trigger, trigger, trigger, work, work, work,
			func() { f.send() }, func() { f.pass(0) }, func() { f.now = f.now.Add(day) },
			func() { f.do(f.editor.Pause(f.ctx, f.DB, id)) },
			func() { f.do(f.editor.Resume(f.ctx, f.DB, id)) }, func() { f.do(f.editor.Resume(f.ctx, f.DB, id)) },
			func() {
				name := person()
				if away[name] = !away[name]; !away[name] {
					f.join(name)
				} else if f.leave(ids[name]); entered[name] {
					frozen[name] = len(f.inboxes[name])
				}
			},
			edit(func(s automation.Steps, i int) automation.Steps { return slices.Insert(s, i, keyed(mail(unique("M")))) }),
			edit(func(s automation.Steps, i int) automation.Steps { return slices.Insert(s, i, keyed(wait(day))) }),
			edit(func(s automation.Steps, i int) automation.Steps { return slices.Delete(s, i, min(i+1, len(s))) }),
			edit(func(s automation.Steps, i int) automation.Steps { return slices.Concat(s[i:], s[:i]) }),
		}

		for range 50 {
			actions[random.IntN(len(actions))]()
			for _, name := range names {
				if had, ended := frozen[name]; ended && had != len(f.inboxes[name]) {
					t.Fatalf("%s got mail after the end of their run: %v", name, f.subjects(name))
				}
			}
		}
		f.do(f.editor.Resume(f.ctx, f.DB, id))
		for days := 0; f.counts(id).UnderWay > 0; days++ {
			if f.pass(day); days > 40 {
				t.Fatalf("someone is stranded: %+v", f.counts(id))
			}
		}

		for _, name := range names {
			had, left := frozen[name]
			f.checkRun(name, entered[name], left, had)
		}
		f.must(f.editor.Delete(f.ctx, f.DB, id))
	}
}

// checkRun looks at a person's mail after all runs have ended. One who left had so many by then.
func (f *fixture) checkRun(name string, entered, left bool, had int) {
	f.t.Helper()
	switch got := f.subjects(name); {
	case len(slices.Compact(slices.Sorted(slices.Values(got)))) != len(got):
		f.t.Fatalf("%s got a step twice: %v", name, got)
	case left && had != len(got), !entered && len(got) > 0:
		f.t.Fatalf("%s got mail without a run: %v", name, got)
	case entered && !left && slices.Index(got, "Last") != max(len(got)-1, 0):
		f.t.Fatalf("%s did not end with the last step: %v", name, got)
	}
}
