package page

import "postlane/internal/platform/problem"

// StatusOf is the HTTP status of a kind of problem, on pages and in the API alike.
func StatusOf(kind problem.Kind) int {
	status, _ := outcome(kind)
	return status
}
