/* The dimensions of the plan, in the order that they run. Each has its constant, its name, and
 * whether it is also tried on a sample that the plain call rejects, which a batch axis could make
 * look valid. Its cases come from vc_plan_NAME, in verify/plan/dimensions/NAME.c.
 *
 * Reports and stored results go by the name, and so does its random stream. A line can therefore be
 * added anywhere without changing the cases of any other. */
VC_DIMENSION(POSITIONS, positions, true)
VC_DIMENSION(IDLE_LEVEL, idle_level, true)
VC_DIMENSION(BATCH_SIZES, batch_sizes, true)
VC_DIMENSION(EMPTY_BATCH, empty_batch, true)
VC_DIMENSION(LAYOUTS, layouts, false)
VC_DIMENSION(EXTENTS, extents, false)
VC_DIMENSION(RANKS, ranks, false)
VC_DIMENSION(ATTRIBUTES, attributes, false)
VC_DIMENSION(DTYPES, dtypes, false)
VC_DIMENSION(MIXTURES, mixtures, false)
VC_DIMENSION(NESTING, nesting, false)
VC_DIMENSION(CHUNKS, chunks, false)
VC_DIMENSION(POISON, poison, false)
VC_DIMENSION(BAD_INDICES, bad_indices, false)
VC_DIMENSION(MASKING, masking, false)
VC_DIMENSION(EXTREMES, extremes, false)
VC_DIMENSION(SINGULAR, singular, false)
VC_DIMENSION(SHARED_MEMORY, shared_memory, false)
VC_DIMENSION(UNREACHED, unreached, false)
VC_DIMENSION(AUTOCAST, autocast, false)
VC_DIMENSION(LEAKS, leaks, true)
VC_DIMENSION(WIDE_BATCH, wide_batch, false)
VC_DIMENSION(LARGE, large, false)
VC_DIMENSION(COMPILED, compiled, false)
