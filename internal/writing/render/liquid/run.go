package liquid

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync"

	"github.com/osteele/liquid/expressions"
	"github.com/osteele/liquid/render"
	"github.com/osteele/liquid/tags"

	"postlane/internal/platform/problem"
	"postlane/internal/writing/plaintext"
)

// Work is counted in bytes handled, not in time, so that a busy machine fails
// no mail that an idle one would send.
const (
	stepCost = 256
	maxWork  = 200_000 * stepCost

	maxTextSize   = 2 << 20 // Of the author's text, with its loops unrolled.
	maxValuesSize = 10 << 20
)

// The tags of a Program. Each takes the index of a text or of a step.
const (
	textTag    = "_text"
	valueTag   = "_value"
	assignTag  = "_assign"
	captureTag = "_capture"
	choiceTag  = "_choice" // "if", "unless" or "case".
	branchTag  = "_branch" // "elsif", "when" or "else".
	cycleTag   = "_cycle"
	loopTag    = "_loop"    // Before a loop.
	iterateTag = "_iterate" // At the start of each iteration.
	rowsEndTag = "_rows"    // After a "tablerow".
)

// runVariable lets the tags above find their run. No template can spell this name.
const runVariable = "%run"

type renderFunc = func(io.Writer, render.Context) error

var libraryConfig = sync.OnceValue(func() *render.Config {
	config := render.NewConfig()
	tags.AddStandardTags(&config)
	config.UnregisterTag("include")
	config.UnregisterTag("render")
	config.AddTag(textTag, indexedTag((*Run).writeText))
	config.AddTag(valueTag, indexedTag((*Run).writeValue))
	config.AddTag(assignTag, indexedTag((*Run).assign))
	config.AddTag(cycleTag, indexedTag((*Run).cycle))
	config.AddTag(loopTag, indexedTag((*Run).startLoop))
	config.AddTag(iterateTag, indexedTag((*Run).iterate))
	config.AddTag(rowsEndTag, indexedTag((*Run).endRows))
	config.AddBlock(captureTag).Compiler(func(block render.BlockNode) (renderFunc, error) {
		return indexedTag((*Run).capture)(block.Args)
	})
	config.AddBlock(choiceTag).Clause(branchTag).Compiler(compileChoice)
	return &config
})

func indexedTag(do func(r *Run, w io.Writer, ctx render.Context, index int) error) render.TagCompiler {
	return func(args string) (renderFunc, error) {
		index, err := strconv.Atoi(args)
		return func(w io.Writer, ctx render.Context) error {
			r, _ := ctx.Get(runVariable).(*Run)
			return do(r, w, ctx, index)
		}, err
	}
}

// Run is a Program at work for one reader. After Reset it serves another, which
// costs less than a new one.
type Run struct {
	// Values are what the holes of the trace show. Execute appends to them.
	Values []Value

	config   render.Config // With filters that charge this run.
	program  *Program
	language *language

	variables Fields
	trace     bytes.Buffer
	codes     []byte
	loops     map[int]*loop  // By the index of their step.
	positions map[string]int // How far each cycle, and each list that a loop may continue, has come.
	bindings  map[string]binding
	missing   []missingField

	current                   *step
	work, textSize, valueSize int
	// The library flattens an error from a filter into text, so it is kept here.
	fault error
}

// NewRun returns a Run that is ready to Execute.
func NewRun() *Run {
	r := &Run{config: *libraryConfig(), variables: Fields{}, loops: map[int]*loop{}, positions: map[string]int{}, bindings: map[string]binding{}}
	r.config.Config.Config = r.chargedFilters()
	return r
}

// Reset forgets the reader, whose fields may hold secrets.
func (r *Run) Reset() {
	clear(r.variables)
	clear(r.Values)
	clear(r.loops)
	clear(r.positions)
	clear(r.bindings)
	r.trace.Reset()
	r.Values, r.program, r.current, r.fault, r.missing = r.Values[:0], nil, nil, nil, nil
	r.work, r.textSize, r.valueSize = 0, 0, 0
}

// Trace records the texts and values that Execute wrote, in order. Readers with the same trace get the
// same mail but for their Values.
func (r *Run) Trace() []byte { return r.trace.Bytes() }

// Execute runs a program with a reader's fields.
func (r *Run) Execute(p *Program, fields Fields) error {
	r.program, r.language = p, p.language
	r.variables[runVariable] = r
	for _, name := range p.reads {
		value, isPreset := p.preset[name]
		if !isPreset {
			value = newLibraryValue(fields[name])
		}
		r.variables[name] = value
	}
	return r.catch(func() error { return render.Render(p.root, &r.trace, r.variables, r.config) })
}

// constantScope evaluates an object outside any program.
type constantScope struct{ expressions.Context }

func (s constantScope) Evaluate(e expressions.Expression) (any, error) { return e.Evaluate(s.Context) }

// evaluateOnce gives the value of an object that reads only constants. All such
// objects of a program share one run, and so its limit on work.
func (c *compiler) evaluateOnce(s *step) (Value, error) {
	if c.constants == nil {
		c.constants = NewRun()
	}
	r := c.constants
	r.current, r.language = s, c.language
	r.variables[runVariable] = r
	for _, name := range s.reads {
		r.variables[name] = newLibraryValue(c.source.Constants[name])
	}
	var result any
	err := r.catch(func() (err error) {
		result, err = s.expression(constantScope{expressions.NewContext(r.variables, r.config.Config.Config)})
		return err
	})
	return Show(result), err
}

// catch turns the library's errors and panics into problems with a line.
func (r *Run) catch(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%.200v", cause)
		}
		if r.fault != nil {
			err = r.fault
		} else if err != nil {
			if cause := errors.Unwrap(err); cause != nil {
				err = cause
			}
			err = r.fail("render.failed", "Cause", plaintext.Clip(err.Error(), 200))
		}
	}()
	return work()
}

// fail ends the run with a problem in the current step.
func (r *Run) fail(id string, args ...string) error {
	r.fault = problem.Invalid("body", id, args...)
	if r.current != nil {
		r.fault = r.current.problem(id, args...)
	}
	return r.fault
}

func (r *Run) charge(work int) error {
	if r.work += work; r.work > maxWork {
		return r.fail("render.too_much_work")
	}
	if r.textSize > maxTextSize || r.valueSize > maxValuesSize {
		return r.fail("render.too_much_output")
	}
	return nil
}

// begin charges a step, and the values that it may search or compare.
func (r *Run) begin(ctx render.Context, index int) (*step, error) {
	r.current = &r.program.steps[index]
	work := stepCost + len(r.current.args)
	for _, name := range r.current.reads {
		work += shallowCost(unwrap(ctx.Get(name)))
	}
	return r.current, r.charge(work)
}

func (r *Run) evaluate(ctx render.Context, index int) (any, error) {
	s, err := r.begin(ctx, index)
	if err != nil {
		return nil, err
	}
	return s.expression(ctx)
}

func (r *Run) writeText(w io.Writer, _ render.Context, index int) error {
	r.textSize += r.program.texts[index].size
	r.codes = appendTextCode(r.codes[:0], index)
	return r.write(w, r.codes)
}

func (r *Run) writeValue(w io.Writer, ctx render.Context, index int) error {
	result, err := r.evaluate(ctx, index)
	if err != nil {
		return err
	}
	r.missing = r.findMissing(r.missing, ctx, result)
	return r.show(w, result, index)
}

func (r *Run) show(w io.Writer, result any, index int) error {
	if block, ok := result.(captured); ok {
		r.textSize += len(block.text) + len(block.trace)
		return r.write(w, block.trace)
	}
	v := Show(result)
	r.valueSize += len(v.Text)
	r.codes = appendValueCode(r.codes[:0], index, len(r.Values))
	r.Values = append(r.Values, v)
	return r.write(w, r.codes)
}

// writeMarkup puts text in the trace. Like the author's own, it is not escaped.
func (r *Run) writeMarkup(w io.Writer, text string) error {
	r.textSize += len(text)
	return r.write(w, []byte(text))
}

func (r *Run) write(w io.Writer, codes []byte) error {
	if err := r.charge(0); err != nil {
		return err
	}
	_, err := w.Write(codes)
	return err
}

func (r *Run) assign(_ io.Writer, ctx render.Context, index int) error {
	result, err := r.evaluate(ctx, index)
	r.bindAssigned(ctx, result)
	ctx.Set(r.current.sets, libraryValue{result})
	return err
}

func (r *Run) capture(_ io.Writer, ctx render.Context, index int) error {
	var trace bytes.Buffer
	outside := r.missing
	r.missing = nil
	if err := ctx.RenderChildren(&trace); err != nil {
		return err
	}
	r.current = &r.program.steps[index]
	r.bindings[r.current.sets], r.missing = binding{missing: r.missing}, outside
	text := r.program.expand(trace.Bytes(), func(h Hole) string { return r.Values[h.Index].Text })
	ctx.Set(r.current.sets, libraryValue{captured{text: text, trace: trace.Bytes()}})
	return r.charge(stepCost + len(text))
}
