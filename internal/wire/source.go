package wire

import "sync"

// Source gives the parts of a data set that travel only on request. It is safe for concurrent use.
type Source interface {
	Columns(dataset int) ([]string, error)
	SourceColumns(dataset int) ([]string, error)
	Values(dataset int) (*Values, error)
	// Channels counts the numbers in a cell of a matrix.
	Channels(dataset int) (int, error)
	// Scale is that of the Values, without them.
	Scale(dataset int) ([]float64, error)
}

// supplier is the host's end of a remoteSource. Values go on the shelf, if there is one.
type supplier struct {
	source Source
	shelf  *shelf
}

func (s supplier) handle(request []uint64) []uint64 {
	d, e := decoder{words: request}, encoder{words: []uint64{replyDone}}
	ask, dataset := d.int(), d.int()
	err := d.finish()
	switch {
	case err == nil && ask == askColumns:
		var names []string
		names, err = s.source.Columns(dataset)
		putList(&e, names, (*encoder).text)
	case err == nil && ask == askSourceColumns:
		var names []string
		names, err = s.source.SourceColumns(dataset)
		putList(&e, names, (*encoder).text)
	case err == nil && ask == askChannels:
		var channels int
		channels, err = s.source.Channels(dataset)
		e.int(channels)
	case err == nil && ask == askScale:
		var scale []float64
		scale, err = s.source.Scale(dataset)
		putArray(&e, scale)
	case err == nil && ask == askValues:
		err = s.putValues(&e, dataset)
	default:
		err = errMalformed
	}
	if err != nil {
		return encodeError(err)
	}
	return e.words
}

func (s supplier) putValues(e *encoder, dataset int) error {
	values, err := s.source.Values(dataset)
	if err != nil {
		return err
	}
	if s.shelf == nil {
		putValues(e, values)
		return nil
	}
	offset, words, err := s.shelf.put(values.words(), func(e *encoder) { putValues(e, values) })
	e.int(offset)
	e.int(words)
	return err
}

// remoteSource asks the host for each part once.
type remoteSource struct {
	mutex   sync.Mutex
	lines   <-chan Line // gives the line once the host has opened it
	line    Line
	shelf   *shelf
	columns map[[2]int][]string // by the request and the data set
	values  map[int]*Values
	scales  map[int][]float64
}

func (r *remoteSource) ask(what, dataset int) (decoder, error) {
	if r.line == nil {
		r.line = <-r.lines
	}
	reply, err := exchange(r.line, []uint64{uint64(what), uint64(dataset)})
	if err != nil {
		return decoder{}, err
	}
	return openReply(append([]uint64(nil), reply...))
}

func (r *remoteSource) Columns(dataset int) ([]string, error) { return r.names(askColumns, dataset) }

func (r *remoteSource) SourceColumns(dataset int) ([]string, error) {
	return r.names(askSourceColumns, dataset)
}

func (r *remoteSource) names(what, dataset int) ([]string, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	key := [2]int{what, dataset}
	if names, ok := r.columns[key]; ok {
		return names, nil
	}
	d, err := r.ask(what, dataset)
	if err != nil {
		return nil, err
	}
	r.columns[key] = getList(&d, (*decoder).text)
	return r.columns[key], d.finish()
}

func (r *remoteSource) Channels(dataset int) (int, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	d, err := r.ask(askChannels, dataset)
	if err != nil {
		return 0, err
	}
	return d.int(), d.finish()
}

func (r *remoteSource) Scale(dataset int) ([]float64, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if scale, ok := r.scales[dataset]; ok {
		return scale, nil
	}
	d, err := r.ask(askScale, dataset)
	if err != nil {
		return nil, err
	}
	r.scales[dataset] = getArray[float64](&d)
	return r.scales[dataset], d.finish()
}

func (r *remoteSource) Values(dataset int) (*Values, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if values, ok := r.values[dataset]; ok {
		return values, nil
	}
	d, err := r.ask(askValues, dataset)
	if err == nil && r.shelf != nil {
		offset, words := d.int(), d.int()
		d.words, err = r.shelf.get(offset, words)
	}
	if err != nil {
		return nil, err
	}
	r.values[dataset] = getValues(&d)
	return r.values[dataset], d.finish()
}
