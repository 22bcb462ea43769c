package blocks

import (
	"slices"
	"strconv"

	"postlane/internal/platform/problem"
)

// field is where problems with a document belong.
const field = "body"

// place names a section, or a block in it. Its numbers start at 1.
type place struct {
	section, column, block int
	kind, id               string
}

func (p place) ofBlock(column, block int, b *Block) place {
	return place{p.section, column + 1, block + 1, b.Type, b.ID}
}

// locate makes a problem name the place. The editor selects the block by the argument "BlockID".
func (p place) locate(err error) error {
	text := "blocks.at_block"
	switch {
	case p.section == 0:
		return err
	case p.block == 0:
		text = "blocks.at_section"
	case slices.Contains(kinds, p.kind):
		text = "blocks.in_" + p.kind
	}
	return problem.At(err, text, "Section", strconv.Itoa(p.section), "Column", strconv.Itoa(p.column),
		"Block", strconv.Itoa(p.block), "BlockID", p.id)
}
