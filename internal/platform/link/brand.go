package link

// Under returns a Builder whose links start with a further path, such as that
// of a brand's pages. Their tokens stay the same.
func (b Builder) Under(path string) Builder {
	b.base += path
	return b
}
