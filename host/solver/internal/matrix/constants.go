package matrix

const (
	// chunkEntries keeps a chunk's rows in the level-2 cache between its margins and its gradient.
	// Fewer than leastChunk rows would not pay for the calls, and more than mostChunk gain nothing.
	chunkEntries, leastChunk, mostChunk = 24 << 10, 16, 1024
	// A call to Python takes as long as several chunks, so a callback gets callbackChunks at once. Those stay in the last cache.
	callbackChunks = 16
	// Past manyOutputs the products are matrix products, which want productChunk rows. With
	// thousands, mostChunkMargins keeps each thread's scratch to some megabytes.
	manyOutputs, productChunk, mostChunkMargins = 16, 512, 1 << 19
	// Rounded products are for passes of over roundedWork, a few milliseconds.
	roundedWork = 2e7
	// sharedProduct is the number of multiplications from which threads pay for their many meetings in one of those.
	sharedProduct = 3e7
	// DenseShare is the cost of an entry that the vector kernels read, over that of one found by its index.
	DenseShare = 1.0 / 3
	// CachedShare is the same in the columns of a working set, which stay in the caches.
	CachedShare = 1.0 / 6
	// ThreadWork is the least work in a pass that pays for waking threads.
	ThreadWork = 2e5
	// Many sparse columns need sparseThreadWork: each thread has its own long sum, and the sweeps between passes
	// are on one thread, which would have to fetch the rows' numbers from the others' caches.
	sparseThreadWork = 4e6

	// fewFeatures is the number of sparse columns up to which all are centred. Past it a dense
	// Hessian of them all is too costly, and columns are read one by one, so they must stay sparse.
	fewFeatures = 1500
	// A loop over fewEntries is over before a call to a kernel would be.
	fewEntries = 8
	// HeavyOffset is the ratio of squared mean to variance past which centring after the products
	// would cancel too many digits.
	HeavyOffset = 1e5
	// sparsePoint is how many times fewer than the columns a point's nonzeros must be, for picking
	// them out of a dense row to beat reading it all.
	sparsePoint = 16
)
