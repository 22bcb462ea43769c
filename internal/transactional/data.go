package transactional

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"postlane/internal/platform/problem"
	"postlane/internal/writing/render"
)

// Limits of the data that fills a template.
const (
	MaxDataBytes = 1 << 20
	MaxDataDepth = 32
)

// ParseData reads a template's data: a JSON object, or nothing.
func ParseData(text []byte) (render.Fields, error) {
	if len(text) > MaxDataBytes {
		return nil, problem.TooLarge("data", "transactional.too_long", "Field", "data", "Max", strconv.Itoa(MaxDataBytes))
	}
	if text = bytes.TrimSpace(text); len(text) == 0 {
		return nil, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber() // A long order number must not be rounded.
	var data render.Fields
	if err := decoder.Decode(&data); err != nil || decoder.InputOffset() < int64(len(text)) {
		return nil, problem.Invalid("data", "transactional.bad_data")
	}
	if nestsDeeper(data, MaxDataDepth) {
		return nil, problem.TooLarge("data", "transactional.data_too_deep", "Max", strconv.Itoa(MaxDataDepth))
	}
	return data, nil
}

func nestsDeeper(value any, levels int) bool {
	var inside []any
	switch value := value.(type) {
	case map[string]any:
		inside = slices.Collect(maps.Values(value))
	case []any:
		inside = value
	default:
		return false
	}
	return levels == 0 || slices.ContainsFunc(inside, func(item any) bool { return nestsDeeper(item, levels-1) })
}
