package transactional

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"postlane/internal/platform/problem"
	"postlane/internal/sending/delivery"
	"postlane/internal/writing/plaintext"
)

// Limits of what an application attaches to a message for its own use.
const (
	maxTags          = 10
	maxTagBytes      = 100
	maxMetadataBytes = 4 << 10
)

// settleLabels checks the tags and the metadata, and drops what is empty or repeated.
func settleLabels(labels *delivery.Labels) error {
	if len(labels.Tags) > maxTags {
		return problem.TooLarge("tags", "transactional.too_many_tags", "Max", strconv.Itoa(maxTags))
	}
	var tags []string
	for i, tag := range labels.Tags {
		if tag = strings.TrimSpace(tag); tag == "" || len(tag) > maxTagBytes || !plaintext.IsStorable(tag) || strings.ContainsFunc(tag, unicode.IsControl) {
			return problem.Invalid("tags["+strconv.Itoa(i)+"]", "transactional.bad_tag", "Max", strconv.Itoa(maxTagBytes))
		}
		if !slices.Contains(tags, tag) {
			tags = append(tags, tag)
		}
	}
	labels.Tags = tags
	if len(labels.Metadata) == 0 || string(labels.Metadata) == "null" {
		labels.Metadata = nil
		return nil
	}
	return checkMetadata(labels.Metadata)
}

// storableNumber keeps out the numbers that jsonb refuses or writes out to thousands of digits.
var storableNumber = regexp.MustCompile(`^[^eE]+([eE][-+]?\d{1,2})?$`)

// checkMetadata finds now what PostgreSQL would refuse, and with it a whole batch.
func checkMetadata(text []byte) error {
	if len(text) > maxMetadataBytes {
		return problem.TooLarge("metadata", "transactional.too_long", "Field", "metadata", "Max", strconv.Itoa(maxMetadataBytes))
	}
	if text[0] != '{' || !jsontext.Value(text).IsValid() {
		return problem.Invalid("metadata", "transactional.bad_metadata")
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		if value, ok := token.(string); ok && !plaintext.IsStorable(value) {
			return problem.Invalid("metadata", "transactional.not_text", "Field", "metadata")
		}
		if value, ok := token.(json.Number); ok && !storableNumber.MatchString(string(value)) {
			return problem.Invalid("metadata", "transactional.bad_metadata")
		}
	}
	return nil
}
