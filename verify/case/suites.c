/* The suites. What each checks is a matter of its subject; this says only which cases it gets. */
#include <string.h>

#include "verify/case/task.h"

#define DIMENSION(name) VC_DIMENSION_BIT(VC_DIMENSION_##name)

enum {
  ALL_DIMENSIONS = DIMENSION(COUNT) - 1,
  BATCHING = DIMENSION(POSITIONS) | DIMENSION(IDLE_LEVEL) | DIMENSION(BATCH_SIZES) |
             DIMENSION(EMPTY_BATCH) | DIMENSION(NESTING),
  OF_DERIVATIVES = BATCHING | DIMENSION(BAD_INDICES),
  VARIANTS = DIMENSION(POSITIONS) | DIMENSION(EXTENTS) | DIMENSION(RANKS) | DIMENSION(ATTRIBUTES),
};

#define AGAINST_DIFFERENCES(suite, what, derivative, ...)                                          \
  {                                                                                                \
    .name = (suite), .summary = (what), .reference = "differences", .candidate = (derivative),     \
    .needed_sample = "differences need a sample whose result is not empty, away from kinks and "   \
                     "poles, and whose slopes are not lost in rounding",                           \
    .needs_loop = true, .dimensions = VARIANTS, __VA_ARGS__                                        \
  }
#define AGAINST_THE_LOOP(suite, what, ...)                                                         \
  {                                                                                                \
    .name = (suite), .summary = (what), .needs_loop = true, .thinned = true,                       \
    .in_exhaustive = true, __VA_ARGS__                                                             \
  }
#define OF_HIGHER_ORDER(suite, what)                                                               \
  AGAINST_THE_LOOP(suite, what, .combines_others = true,                                           \
                   .dimensions = DIMENSION(POSITIONS) | DIMENSION(IDLE_LEVEL))
#define WITHOUT_THE_FALLBACK(suite, what)                                                          \
  {                                                                                                \
    .name = (suite), .summary = (what), .no_fallback = true, .thinned = true,                      \
    .dimensions = DIMENSION(POSITIONS)                                                             \
  }

const vc_suite vc_suites[VC_SUITE_COUNT] = {
    [VC_SUITE_VMAP_EXHAUSTIVE] = {.name = "vmap_exhaustive",
                                  .summary = "vmap equals the loop",
                                  .needs_loop = true,
                                  .dimensions = ALL_DIMENSIONS},
    [VC_SUITE_OP_HAS_BATCH_RULE] = {.name = "op_has_batch_rule",
                                    .summary = "vmap runs with the fallback off",
                                    .no_fallback = true,
                                    .dimensions =
                                        BATCHING | DIMENSION(RANKS) | DIMENSION(ATTRIBUTES)},
    [VC_SUITE_MAKE_FX_EXHAUSTIVE] =
        {.name = "make_fx_exhaustive",
         .summary = "traced, printed, parsed and run, it equals the direct call",
         .reference = "direct call",
         .candidate = "program",
         .needs_loop = true,
         .unbatched_too = true,
         .in_exhaustive = true,
         .thinned = true,
         .dimensions = DIMENSION(POSITIONS) | DIMENSION(IDLE_LEVEL) | DIMENSION(EMPTY_BATCH) |
                       DIMENSION(RANKS) | DIMENSION(ATTRIBUTES) | DIMENSION(DTYPES) |
                       DIMENSION(NESTING) | DIMENSION(CHUNKS) | DIMENSION(BAD_INDICES)},
    [VC_SUITE_DECOMPOSITION] = {.name = "decomposition",
                                .summary = "the kernel equals the decomposition",
                                .reference = "kernel",
                                .candidate = "decomposition",
                                .needs_loop = true,
                                .dimensions = VARIANTS | DIMENSION(LAYOUTS) | DIMENSION(DTYPES) |
                                              DIMENSION(POISON) | DIMENSION(BAD_INDICES) |
                                              DIMENSION(MASKING)},
    [VC_SUITE_GRAD] =
        AGAINST_DIFFERENCES("grad", "the gradient for each input equals differences", "gradient"),
    [VC_SUITE_VJP] =
        AGAINST_DIFFERENCES("vjp", "the vjp equals differences, and is the jvp's transpose", "vjp",
                            .reads_values = true),
    [VC_SUITE_JVP] = AGAINST_DIFFERENCES("jvp", "the jvp equals differences", "jvp"),
    [VC_SUITE_VJPVJP] = AGAINST_DIFFERENCES(
        "vjpvjp", "the vjp of the vjp equals differences of the vjp", "vjp", .reads_values = true),
    [VC_SUITE_JVPVJP] =
        AGAINST_DIFFERENCES("jvpvjp", "the jvp of the vjp equals differences of the vjp", "jvp"),
    [VC_SUITE_VMAPVJP] =
        AGAINST_THE_LOOP("vmapvjp", "vmap of the vjp, over primals and cotangents, equals its loop",
                         .dimensions = OF_DERIVATIVES),
    [VC_SUITE_VJPVMAP] = AGAINST_THE_LOOP("vjpvmap", "the vjp of vmap equals the vjp of the loop",
                                          .dimensions = OF_DERIVATIVES | DIMENSION(CHUNKS)),
    [VC_SUITE_VMAPJVP] = AGAINST_THE_LOOP(
        "vmapjvp", "vmap of the jvp equals its loop, each tangent batched with its primal",
        .dimensions = OF_DERIVATIVES),
    [VC_SUITE_VMAPJVPALL] =
        AGAINST_THE_LOOP("vmapjvpall", "the same, with primals and tangents batched independently",
                         .dimensions = BATCHING),
    [VC_SUITE_VMAP_AUTOGRAD_GRAD] = AGAINST_THE_LOOP(
        "vmap_autograd_grad", "after one forward run, batched cotangents equal their loop",
        .dimensions = BATCHING),
    [VC_SUITE_VMAPVJP_HAS_BATCH_RULE] = WITHOUT_THE_FALLBACK(
        "vmapvjp_has_batch_rule", "vmap of the vjp runs with the fallback off"),
    [VC_SUITE_VMAPJVPALL_HAS_BATCH_RULE] = WITHOUT_THE_FALLBACK(
        "vmapjvpall_has_batch_rule", "vmap of the jvp runs with the fallback off"),
    [VC_SUITE_JVPVMAP] =
        AGAINST_THE_LOOP("jvpvmap", "the jvp of vmap equals the jvp of the loop",
                         .combines_others = true, .dimensions = OF_DERIVATIVES | DIMENSION(CHUNKS)),
    [VC_SUITE_JVPVJPVMAP] =
        OF_HIGHER_ORDER("jvpvjpvmap", "the jvp of the vjp of vmap equals that of the loop"),
    [VC_SUITE_VMAPJACREV] =
        OF_HIGHER_ORDER("vmapjacrev", "under vmap, jacrev equals a vjp for each row"),
    [VC_SUITE_VMAPJACFWD] =
        OF_HIGHER_ORDER("vmapjacfwd", "under vmap, jacfwd equals a jvp for each column"),
    [VC_SUITE_VMAPHESSIAN] = OF_HIGHER_ORDER("vmaphessian", "the same, for jacfwd of the vjp"),
    [VC_SUITE_VMAP_PREPARED] =
        AGAINST_THE_LOOP("vmap_prepared", "vmap as a prepared function equals the loop",
                         .prepares = true, .combines_others = true,
                         .dimensions = BATCHING | DIMENSION(CHUNKS) | DIMENSION(BAD_INDICES) |
                                       DIMENSION(WIDE_BATCH) | DIMENSION(LARGE)),
};

const vc_suite *vc_find_suite(const char *name, size_t length) {
  for (const vc_suite *suite = vc_suites; suite < vc_suites + VC_SUITE_COUNT; suite++)
    if (strlen(suite->name) == length && strncmp(name, suite->name, length) == 0)
      return suite;
  return NULL;
}
