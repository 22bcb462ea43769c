// Package staff keeps who may act on the admin side: the members of the team
// with their roles, the API keys, and the audit log of what they did.
package staff

import "slices"

// Role is what a member may do. Each includes the ones before it.
type Role string

// The roles.
const (
	Viewer Role = "viewer" // Reads.
	Editor Role = "editor" // Also writes, sends, imports and exports.
	Admin  Role = "admin"  // Also runs the team, the keys and the sending set-up.
)

// Roles lists the roles, the weakest first.
func Roles() []Role { return []Role{Viewer, Editor, Admin} }

// Includes reports whether r may do all that least may. An unknown role
// includes none and is included in none.
func (r Role) Includes(least Role) bool {
	needed := slices.Index(Roles(), least)
	return needed >= 0 && slices.Index(Roles(), r) >= needed
}
