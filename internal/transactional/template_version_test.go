package transactional

import (
	"slices"
	"strconv"
	"sync"
	"testing"

	"postlane/internal/access/staff"
	"postlane/internal/platform/problem"
	"postlane/internal/testenv"
	"postlane/internal/writing/document"
)

func (f fixture) put(body string) (Template, error) {
	return PutTemplate(f.Context(), f.pool, staff.Operator(), "code", func(t *Template) {
		t.Document = document.Of(document.Variant{Subject: "Code", Body: body})
	})
}

func TestPutsAtOnceEachMakeAVersionAndTheOldestGo(t *testing.T) {
	f := newFixture(t)
	var all sync.WaitGroup
	for i := range MaxVersions + 2 {
		all.Go(func() {
			if _, err := f.put(strconv.Itoa(i)); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	versions, err := TemplateVersions(t.Context(), f.pool, 1)
	if err != nil || len(versions) != MaxVersions || versions[0].Number != MaxVersions+2 || versions[MaxVersions-1].Number != 3 {
		t.Errorf("got %d versions, %v", len(versions), err)
	}
}

func TestRestoringKeepsTheNameAndRefusesADeletedImage(t *testing.T) {
	f, site := newFixture(t), "https://example.org"
	_, err := f.put("![Cup](" + site + "/uploads/0a-1x1.png)")
	testenv.Must(t, err)
	saved, err := f.put("Second")
	testenv.Must(t, err)
	saved.Name, saved.Variants[0].Body = "pin", "Third"
	_, err = UpdateTemplate(t.Context(), f.pool, staff.Operator(), saved)
	testenv.Must(t, err)

	if _, _, err := RestoreTemplate(t.Context(), f.pool, staff.Operator(), site, saved.ID, 1); !problem.Is(err, problem.KindConflict) {
		t.Errorf("with the deleted image: %v", err)
	}
	restored, _, err := RestoreTemplate(t.Context(), f.pool, staff.Operator(), site, saved.ID, 2)
	if err != nil || restored.Name != "pin" || restored.Variants[0].Body != "Second" {
		t.Errorf("got %+v, %v", restored, err)
	}
}

func TestAnotherFallbackLanguageIsAChange(t *testing.T) {
	turned := receipt()
	slices.Reverse(turned.Variants)
	if got := changes(receipt(), turned); !slices.Equal(got, []Change{{PartOrder, "fr-CA"}}) {
		t.Errorf("got %v", got)
	}
}
