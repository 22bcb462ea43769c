package bounce

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"postlane/internal/platform/problem"
	"postlane/internal/smtp"
)

// maxObjects bounds the memory and the queries that a batch takes. A call of
// real events reaches its limit in bytes first.
const maxObjects = 20_000

func decode[T any](body []byte) (T, error) {
	var value T
	if bytes.Count(body, []byte("{")) > maxObjects {
		return value, problem.TooLarge("", "bounce.too_many_events", "Max", strconv.Itoa(maxObjects))
	}
	if err := json.Unmarshal(body, &value); err != nil {
		return value, problem.Invalid("", "bounce.not_json")
	}
	return value, nil
}

type amazonRecipient struct{ EmailAddress, Status, DiagnosticCode string }

type amazonEvent struct {
	NotificationType string // from an identity's notifications
	EventType        string // from a configuration set
	Mail             struct {
		MessageID string
		Headers   []struct{ Name, Value string }
	}
	Bounce struct {
		BounceType, BounceSubType string
		BouncedRecipients         []amazonRecipient
	}
	Complaint struct{ ComplaintFeedbackType, ComplaintSubType string }
	Reject    struct{ Reason string }
}

// ownList is the subtype of a mail that SES kept back, since the address is on the account's own list.
const ownList = "OnAccountSuppressionList"

// ReadAmazon reads the message that Amazon SES publishes to an SNS topic.
func ReadAmazon(message []byte) ([]Report, error) {
	// SES tries a new topic with a line of plain text.
	if !bytes.HasPrefix(message, []byte("{")) {
		return nil, nil
	}
	event, err := decode[amazonEvent](message)
	if err != nil {
		return nil, err
	}
	var report Report
	for _, header := range event.Mail.Headers {
		if strings.EqualFold(header.Name, referenceField) {
			report.IDs = []string{header.Value}
		}
	}
	report.IDs = append(report.IDs, event.Mail.MessageID)

	switch cmp.Or(event.NotificationType, event.EventType) {
	case "Bounce":
		report.Notices = event.bounces()
	case "Complaint":
		if feedbackType := cmp.Or(event.Complaint.ComplaintFeedbackType, "abuse"); isComplaint(feedbackType) {
			report.Notices = []Notice{{Kind: Complaint, Reason: feedbackType, Harmless: event.Complaint.ComplaintSubType == ownList}}
		}
	case "Delivery":
		report.Notices = []Notice{{Kind: Delivered}}
	case "Reject":
		report.Notices = []Notice{rejection(cmp.Or(event.Reject.Reason, "Reject"))}
	}
	return []Report{report}, nil
}

func (e amazonEvent) bounces() []Notice {
	kind, subtype := Soft, e.Bounce.BounceSubType
	if e.Bounce.BounceType == "Permanent" {
		kind = Hard
	}
	var notices []Notice
	for _, recipient := range e.Bounce.BouncedRecipients[:min(len(e.Bounce.BouncedRecipients), maxNotices)] {
		// SES reports a holiday reply as a general bounce with no delivery report.
		if kind == Soft && recipient.Status+recipient.DiagnosticCode == "" && (subtype == "General" || subtype == "Undetermined") {
			continue
		}
		notice := providerFailure(kind, recipient.Status, cmp.Or(recipient.DiagnosticCode, subtype))
		notice.Blocked = notice.Blocked || subtype == "MessageTooLarge" || strings.HasSuffix(subtype, "Rejected")
		if subtype == ownList {
			notice = Notice{Kind: Hard, Harmless: true, Reason: notice.Reason}
		}
		notice.Recipient = addressIn(recipient.EmailAddress)
		notices = append(notices, notice)
	}
	return notices
}

type postmarkEvent struct {
	RecordType, Type     string
	Email, Recipient     string
	Details, Description string
	Metadata             map[string]string
	SuppressSending      bool
	SuppressionReason    string
}

// ReadPostmark reads a call of Postmark's delivery, bounce, spam complaint or subscription change webhook.
func ReadPostmark(body []byte) ([]Report, error) {
	event, err := decode[postmarkEvent](body)
	switch {
	case event.RecordType == "SubscriptionChange" && event.SuppressSending && event.SuppressionReason == "ManualSuppression":
		event.Type = "Unsubscribe" // The other reasons come as a bounce or a complaint too.
	case err == nil && event.RecordType == "Delivery":
		event.Type = event.RecordType
	case err != nil, event.RecordType != "Bounce" && event.RecordType != "SpamComplaint":
		return nil, err
	}
	var notice Notice
	words := cmp.Or(event.Details, event.Description)
	switch event.Type {
	case "HardBounce", "BadEmailAddress":
		notice = providerFailure(Hard, "", words)
	case "SoftBounce", "DnsError":
		notice = providerFailure(Soft, "", words)
	case "Blocked", "SpamNotification", "DMARCPolicy", "VirusNotification":
		notice = Notice{Kind: Soft, Blocked: true, Reason: reasonOf(words)}
	case "Transient":
		notice = Notice{Kind: Delayed, Reason: reasonOf(words)}
	case "SpamComplaint":
		notice = Notice{Kind: Complaint}
	case "SMTPApiError", "ManuallyDeactivated", "Unconfirmed", "TemplateRenderingFailed":
		notice = rejection(cmp.Or(words, event.Type))
	case "Delivery":
		notice = Notice{Kind: Delivered}
	case "Unsubscribe":
		notice = Notice{Kind: Unsubscribed}
	default: // AutoResponder, among others
		return nil, nil
	}
	notice.Recipient = addressIn(cmp.Or(event.Email, event.Recipient))
	report := Report{Notices: []Notice{notice}}
	for key, value := range event.Metadata {
		// The key was part of a header's name, whose case may have changed on the way.
		if strings.EqualFold(key, smtp.PostmarkMetadataKey) {
			report.IDs = []string{value}
		}
	}
	return []Report{report}, nil
}

type brevoEvent struct {
	Event, Email, Reason string
	MessageID            string `json:"message-id"`
	Reference            string `json:"X-Mailin-custom"`
}

// ReadBrevo reads a call of Brevo's transactional webhook, single or batched.
func ReadBrevo(body []byte) ([]Report, error) {
	if body = bytes.TrimSpace(body); !bytes.HasPrefix(body, []byte("[")) {
		body = append(append([]byte("["), body...), ']')
	}
	events, err := decode[[]brevoEvent](body)
	var reports []Report
	for _, event := range events {
		var notice Notice
		switch event.Event {
		case "hard_bounce", "invalid_email":
			notice = providerFailure(Hard, "", event.Reason)
		case "soft_bounce":
			notice = providerFailure(Soft, "", event.Reason)
		case "delivered":
			notice = Notice{Kind: Delivered}
		case "deferred":
			notice = Notice{Kind: Delayed, Reason: reasonOf(event.Reason)}
		case "spam":
			notice = Notice{Kind: Complaint}
		case "error", "blocked":
			notice = rejection(cmp.Or(event.Reason, event.Event))
		case "unsubscribed", "unsubscribe":
			notice = Notice{Kind: Unsubscribed}
		default:
			continue
		}
		notice.Recipient = addressIn(event.Email)
		reports = append(reports, Report{Notices: []Notice{notice}, IDs: []string{event.Reference, strings.Trim(event.MessageID, "<>")}})
	}
	return reports, err
}
