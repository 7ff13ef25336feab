package wire

import "os"

// shelf is shared memory in which the host leaves data sets, and which the child maps read-only.
type shelf struct {
	file *os.File
	end  int // in bytes
}

// put stores what encode writes, which is at most the given number of words.
func (s *shelf) put(most int, encode func(*encoder)) (offset, words int, err error) {
	mapping, err := mapWords(s.file, s.end, most, true)
	if err != nil {
		return 0, 0, err
	}
	defer unmapWords(mapping)
	e := encoder{words: mapping[:0]}
	encode(&e)
	page := os.Getpagesize()
	offset, s.end = s.end, s.end+(8*most+page-1)/page*page
	return offset, len(e.words), nil
}

func (s *shelf) get(offset, words int) ([]uint64, error) {
	return mapWords(s.file, offset, words, false)
}
