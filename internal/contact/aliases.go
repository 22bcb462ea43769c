package contact

import "postlane/internal/history"

// Consent is the evidence kept with a change.
type Consent = history.Cause

// Source says who made a change, and where.
type Source = history.Source

// The sources.
const (
	ByForm         = history.ByForm
	ByConfirmation = history.ByConfirmation
	ByPreferences  = history.ByPreferences
	ByLink         = history.ByLink
	ByOneClick     = history.ByOneClick
	ByStaff        = history.ByStaff
	ByAPI          = history.ByAPI
	ByImport       = history.ByImport
)

// Unsubscribes counts the people who left through each of these campaigns.
var Unsubscribes = history.Unsubscribes
