// Package crowd tests web under more requests than it can serve. That takes
// every core, so its tests have the build tag "crowd" and run alone.
package crowd
