package liquid

import (
	"io"
	"strconv"

	"github.com/osteele/liquid/render"
)

// compileChoice renders the first branch of an "if", "unless" or "case" that holds.
func compileChoice(block render.BlockNode) (renderFunc, error) {
	steps := make([]int, len(block.Clauses))
	for i, clause := range block.Clauses {
		steps[i], _ = strconv.Atoi(clause.Args) // The compiler wrote it.
	}
	return indexedTag(func(r *Run, w io.Writer, ctx render.Context, index int) error {
		subject, err := r.evaluate(ctx, index)
		if err != nil {
			return err
		}
		if name := r.current.name; name != "case" && isTrue(subject) == (name == "if") {
			return ctx.RenderBlock(w, &block)
		}
		for i, clause := range block.Clauses {
			if taken, err := r.branchHolds(ctx, steps[i], subject); err != nil {
				return err
			} else if taken {
				return ctx.RenderBlock(w, clause)
			}
		}
		return nil
	})(block.Args)
}

// branchHolds tests an "elsif", a "when" against the subject of its case, or an "else".
func (r *Run) branchHolds(ctx render.Context, index int, subject any) (bool, error) {
	s, err := r.begin(ctx, index)
	switch {
	case err != nil || s.name == "else":
		return true, err
	case s.name == "elsif":
		result, err := s.expression(ctx)
		return isTrue(result), err
	}
	for _, option := range s.options {
		if result, err := option(ctx); err != nil || equal(subject, result, r.language.zone) {
			return true, err
		}
	}
	return false, nil
}
