package api

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"postlane/internal/platform/problem"
)

// Base64 tools break their lines, which the looser rule allows.
var decoding = json.JoinOptions(json.RejectUnknownMembers(true), jsonv1.ParseBytesWithLooseRFC4648(true))

var arrayIndex = regexp.MustCompile(`/(\d+)\b`)

// wantedKinds are the texts for a value of another kind than its field's.
var wantedKinds = map[reflect.Kind]string{
	reflect.String: "api.wants_text", reflect.Bool: "api.wants_boolean", reflect.Slice: "api.wants_array",
	reflect.Map: "api.wants_object", reflect.Struct: "api.wants_object",
}

// notJSONError is a body that cannot be read as JSON at all.
type notJSONError struct{ *jsontext.SyntacticError }

func (m notJSONError) Error() string {
	return fmt.Sprintf("the body is not JSON: %.100v, at byte %d", m.Err, m.ByteOffset)
}

// decodeJSON is strict, because a misspelt name or mangled text would otherwise
// go into a mail unnoticed. The library is encoding/json/v2 as a module: unlike
// the first version, it reads a body in one pass and says where a fault is.
func decodeJSON(data []byte, into any, options ...json.Options) error {
	data = bytes.TrimPrefix(data, []byte("\uFEFF")) // Windows tools start a file with it.
	if hasTooManyValues(data) {
		return problem.TooLarge("", "api.too_many_values", "Max", strconv.Itoa(maxJSONValues))
	}
	err := json.Unmarshal(data, into, append(options, decoding)...)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return notJSONError{syntax}
	}
	mismatch, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return err
	}
	id := "api.wrong_type"
	switch _, notBase64 := errors.AsType[base64.CorruptInputError](err); {
	case notBase64 || mismatch.GoType == reflect.TypeFor[[]byte]():
		id = "api.bad_base64"
	case mismatch.GoType == reflect.TypeFor[time.Time]():
		id = "api.bad_time"
	case errors.Is(err, json.ErrUnknownName):
		id = "api.unknown_field"
	case mismatch.Err == nil && mismatch.GoType != nil:
		id = cmp.Or(wantedKinds[mismatch.GoType.Kind()], id)
	}
	path := arrayIndex.ReplaceAllString(fmt.Sprintf("%.100s", mismatch.JSONPointer), "[$1]")
	field := strings.ReplaceAll(strings.TrimPrefix(path, "/"), "/", ".")
	return problem.Invalid(field, id, "Field", cmp.Or(field, "body"))
}

// maxJSONValues bounds memory, since "{}" takes a hundred bytes and more once decoded.
const maxJSONValues = 100_000

// hasTooManyValues reads only a body that has enough commas and brackets for that many.
func hasTooManyValues(data []byte) bool {
	count := func(sign byte) int { return bytes.Count(data, []byte{sign}) }
	if len(data) < maxJSONValues || count(',')+count('[')+count('{') < maxJSONValues {
		return false
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data))
	// A value in an object is two tokens, and so is an empty object.
	for range 2 * maxJSONValues {
		if _, err := decoder.ReadToken(); err != nil {
			return false // The end, or a fault that decoding will name.
		}
	}
	return true
}

// alwaysJSON reads a body as JSON whatever its Content-Type says, since curl
// calls every body a form.
type alwaysJSON struct{ huma.API }

func (alwaysJSON) Unmarshal(_ string, data []byte, into any) error { return decodeJSON(data, into) }
