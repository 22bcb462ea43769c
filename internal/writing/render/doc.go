// Package render turns blocks, Markdown, HTML or text with Liquid fields into MIME
// messages.
//
// A mail is made in two steps. First Liquid runs for the reader. It yields the
// values to show, and a trace: which pieces of the author's text appear, in
// what order, and where the values go. Then the trace selects a shape, which is
// that text after Markdown, the layout, CSS inlining, link rewriting, the text
// part and quoted-printable encoding, with a gap for each value.
//
// Readers whose conditions and loops take the same branches share a shape, so
// the costly work is done once. And since values never pass through Markdown or
// an HTML parser, each is escaped exactly once, for the place where it lands.
//
// Each stage is a package below this one, and template.go connects them:
//
//	for a template  liquid    compiles it to a program
//	for a reader    liquid    runs that, and leaves values and a trace
//	for a trace     marker    puts a plain word in the place of each value
//	                markdown  makes HTML of the body, which draft.go sets in the layout
//	                css       inlines the style sheets
//	                textpart  says the same in plain text
//	                shape     cuts both parts at the markers
//	for a reader    shape     fills the gaps, each value escaped for its place
//	                mimemail  writes the headers and the parts
//
// Packages dom and href read HTML and addresses for all of them.
package render
