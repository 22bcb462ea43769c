package config

import (
	"regexp"
	"strings"
)

// Only a comma before a scheme parts two URLs, since a password may hold one.
var nextNode = regexp.MustCompile(`,\s*(amqps?://)`)

// AMQPNodes returns the URL of each node that AMQPURL lists.
func (c Config) AMQPNodes() []string {
	return strings.Split(nextNode.ReplaceAllString(c.AMQPURL, "\n$1"), "\n")
}

func isNoNode(text string) bool {
	u, ok := parseURL(text, "amqp", "amqps")
	return !ok || strings.Contains(u.Host, ",") // A list of hosts in one URL, as PostgreSQL takes.
}
