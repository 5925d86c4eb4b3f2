/* What the engine checks. A subject runs one function on plain arrays, under a stack of batching
 * levels; the engine knows nothing else about it. This is private, and free to change: other
 * libraries come in through subjects/foreign/subject.c. */
#ifndef VC_VERIFY_CASE_SUBJECT_H
#define VC_VERIFY_CASE_SUBJECT_H

#include <jansson.h>

#include <vmapcheck/array.h>
#include <vmapcheck/value.h>

#include "base/domain.h"
#include "verify/case/dimension.h"

#define VC_MAX_INPUTS 64 /* of an op; a function may have any number */
#define VC_MAX_LEVELS 3
#define VC_MOST_CALLS 32

/* One lane of a tensor argument. */
typedef struct {
  const char *name;
  int argument; /* the same in every sample; the tensors of a list share one */
  vc_dtype dtype;
  int rank;
  int64_t shape[VC_MAX_RANK];
  vc_domain domain;
  bool fixed_dtype; /* it does not follow the dtype that the sample is tried in */
  bool fixed_shape; /* the engine varies the other inputs around it */
  bool is_guessed;  /* its domain is a guess from an example, towards which `refine` can move it */
  bool never_batched;
  bool never_poisoned;
  bool written;
  int batched_with; /* 1 + an earlier input, if this one is batched just when that is; else 0 */
  int bundled_with; /* the same, if it is also at that one's position and in its layout */
  int bundle;       /* the engine's: see vc_bundle_of */
} vc_input;

typedef enum {
  VC_ROLE_OTHER,
  VC_ROLE_AXIS,
  VC_ROLE_EXTENT,
  VC_ROLE_DTYPE,
  VC_ROLE_NUMBER, /* it enters the arithmetic */
} vc_role;

/* Any other argument that the engine may vary. */
typedef struct {
  const char *name;
  int argument;
  vc_role role;
  vc_value value;
  bool has_default;
  vc_value default_value;
  const char *const *choices; /* for a text: those that it is known to take, and NULL; optional */
} vc_attribute;

/* Whether a function draws random numbers, and what vmap is to make of them. */
typedef enum { VC_NOT_RANDOM, VC_DRAWS_DIFFER, VC_DRAWS_AGREE } vc_randomness;

/* The ways in which a framework can run a function. Under autocast, the loop runs so too. A
 * compiled vmap is held against the plain loop. */
typedef enum {
  VC_MODE_EAGER,
  VC_MODE_AUTOCAST, /* some ops compute in bf16, whatever their inputs */
  VC_MODE_COMPILED,
  VC_MODE_DYNAMIC, /* compiled for any batch size */
  VC_MODE_COUNT,
} vc_mode;

static inline bool vc_is_compiled(vc_mode mode) { return mode >= VC_MODE_COMPILED; }

static inline const char *vc_mode_name(vc_mode mode) {
  return (const char *const[]){"eager", "autocast", "compiled", "dynamic"}[mode];
}

typedef struct vc_sample {
  vc_input *inputs;
  int input_count;
  int bundle_count; /* the engine's */
  vc_attribute *attributes;
  int attribute_count;
  const char *error; /* the name of the error, if the function must reject this sample */
  bool is_guess;     /* it is tried only if the plain call takes it */
  bool is_example;   /* its values are the user's own, and not made up by the plan */
  bool is_off_form;  /* its values lack a form that the example has, which the function may need */
  bool has_own_comparison;      /* the subject's `agrees` judges the values */
  const void *user;             /* the subject's; the engine's variations of a sample keep it */
  vc_dtypes other_dtypes;       /* that the plain call can be asked whether an input may have */
  bool is_exact;                /* nothing is rounded, so no difference is allowed */
  unsigned dimensions_left_out; /* of the plan, besides the subject's */
  unsigned traced_first, traced_later; /* the dimensions whose cases are traced, in each round */
  /* Of what one lane makes on the way to its results, or 0 if that is not known. */
  int64_t largest_intermediate; /* in elements */
  double coarsest_epsilon;
  double rtol, atol; /* a tolerance of the user's, on top of rounding */
  vc_randomness randomness;
  unsigned modes; /* a bit for each that it is to be tried in, besides the eager one */
  /* If lanes exchange values, as in a sum over the batch: a number of them that the function takes.
   * Otherwise 0. */
  int collective_lanes;
  int most_cases;   /* a lower budget, for a function whose every case is costly; or 0 */
  int most_in_dims; /* the same for `positions`, though each set of batched inputs gets one */
  /* The call as its user gave it, if it is to be varied though its subject has `fixed_shapes`. */
  const struct vc_sample *example;
  const struct vc_sample *unshrunk; /* if shrinking has made that one's shapes into these */
} vc_sample;

/* One vmap. Positions may be negative, and an out-dim VC_UNBATCHED. If every in-dim is
 * VC_UNBATCHED, the subject batches an extra argument that the function does not see. */
typedef struct {
  int64_t size;
  const int *in_dims;
  const int *out_dims;
  int64_t chunk_size;
  bool is_loop; /* no vmap, but the subject's own loop, in which lanes exchange values */
} vc_batching;

/* A subject that can is to nudge each value that it rounds on the way to its results. */
typedef struct {
  uint32_t seed; /* 0 for no jitter; if it is odd, equal values are nudged alike */
  bool of_all;   /* the values that are exact too, such as constants, whatever that breaks */
} vc_jitter;

typedef struct {
  const vc_sample *sample;
  const vc_array *inputs;    /* physical; any writes must land in this memory; two may be one */
  const vc_batching *levels; /* outermost first */
  int level_count;           /* 0 for the plain call */
  /* Under vmap, how many outputs the plain call gave. If 0, only errors are asked for. */
  int output_count;
  vc_mode mode;
  bool no_fallback;
  bool on_reference; /* on the untuned device */
  bool is_traced;    /* the function and its rules are to see no values, as under a compiler */
  bool is_draft;     /* the subject may cut corners: a case that then fails is run again without */
  bool is_probe;     /* a plain call that asks only whether the sample is taken */
  vc_jitter jitter;
  uint32_t draw; /* the seed of a random function */
} vc_subject_call;

enum { VC_NO_ALIAS = -1, VC_ANY_ALIAS = -2 };

typedef struct {
  vc_array array;
  int alias;          /* the input whose memory it shares, or VC_NO_ALIAS */
  int promised_alias; /* what the function's contract says of that, or VC_ANY_ALIAS */
  /* The rest are optional, and count only in the plain call. */
  const char *name;
  /* For each element in row-major order, how far vmap's may be from it. This takes the place of the
   * allowance for rounding, and an element for which it is infinite is not judged. */
  const double *leeway;
  /* 1 + an input. At a level where that is unbatched, each of vmap's lanes holds the sum of all. */
  int summed_like;
} vc_output;

/* It starts as all zeros. What it points to must last until the subject is next called. */
typedef struct {
  vc_error_kind error;
  const char *message;
  const char *lacking_rule; /* optional, with VC_ERROR_NO_RULE: the op that has none */
  const vc_output *outputs;
  int output_count;
  bool data_dependent;    /* the outputs' shapes depend on the inputs' values */
  bool overran;           /* memory of the subject's own was written out of bounds */
  bool left_unwritten;    /* the error is that a kernel's result holds uninitialised memory */
  bool always_refused;    /* the error is one that such a case gets whatever the function */
  bool used_rule;         /* the function's own rule ran */
  bool batches_all_alike; /* no rule had a say in which of the outputs are batched */
  int64_t fallback_uses;
  int64_t made_bytes; /* optional: of all the tensors that the call made, results included */
} vc_outcome;

/* What is wrong with a failing call. */
typedef struct {
  const char *verdict; /* as the JSON report names it */
  const char *message; /* of vmap's error, or NULL */
  bool as_given;       /* see vc_is_as_given */
  bool may_call;       /* false if `attach` has ended a worker on this case already */
  bool loop_fails;
  int output; /* the one at fault, or -1 */
  int input;  /* the one that is damaged or wrongly written, or -1 */
  int64_t leaked_bytes;

  /* The first wrong value. */
  int64_t lane;
  double expected, actual;
  double allowed;  /* the difference that rounding explains, or -1 for integers and bools */
  bool all_finite; /* the loop's values in that lane */
} vc_evidence;

typedef struct {
  const char *name;
  const char
      *device_type; /* such as "cuda", or NULL for the CPU. Its arrays are still the host's */
  void *self;
  int sample_count;
  vc_dtypes dtypes;
  unsigned dimensions_left_out;
  bool fixed_shapes; /* a sample's shapes must be kept, except to see them rejected */

  /* It is a user's whole function, and not one op. Its plan is kept to a budget of cases, and those
   * are passed over that an earlier failure makes pointless. */
  bool is_function;
  bool no_negative_strides;
  bool obeys_rounding_mode; /* of the thread that calls it, as fesetround sets it */
  bool is_program;          /* so a call is cheap, and a jitter `of_all` reaches its constants */
  vc_dtypes wider_floats;   /* that an input may be widened to, to measure the loop's own error */
  int heap_drift;           /* bytes by which the heap may grow with each call, and be no leak */
  bool has_unruly_heap;     /* it may grow without limit, so only the device's memory is watched */

  /* Describes a sample in one dtype, in memory that lasts until this is next called. It gives false
   * if the sample is not tried in that dtype, or if it has set an error. One of kind VC_OK says why
   * the sample is not tried. */
  bool (*describe)(void *self, int index, vc_dtype dtype, vc_sample *sample, vc_error *error);
  void (*call)(void *self, const vc_subject_call *call, vc_outcome *outcome);

  /* The rest are optional. */

  /* Becomes true if the subject runs short of memory, after which no verdict can be trusted. */
  const bool *ran_short;
  /* Makes drafts of up to VC_MOST_CALLS calls under vmap at once, for a subject that gains by it,
   * as one does that compiles them. None writes to its inputs. It makes one or more from `first`
   * on, in about the time of one, and gives how many. An outcome must last until this fills its
   * place again, whatever `call` does meanwhile. */
  int (*call_many)(void *self, const vc_subject_call *calls, vc_outcome *outcomes, int first,
                   int count);
  /* Fills one lane of an input whose domain is VC_DOMAIN_DRAWN, the same for the same seed. */
  void (*draw)(void *self, int input, uint64_t seed, const vc_array *lane);
  /* Finishes one lane, drawn by the other words, of an input whose domain is VC_DOMAIN_REFINED. */
  void (*refine)(void *self, int input, int closeness, uint64_t seed, const vc_array *lane);
  /* Judges one lane's outputs, which have the right shapes and dtypes. */
  bool (*agrees)(void *self, const vc_array *loop, const vc_array *vmap, int output_count);
  /* Gives a failure's attachments, such as a script: a new object of texts by name, or NULL. It is
   * shown the call that the failure is reported by, and may run the function to learn more. */
  json_t *(*attach)(void *self, const vc_subject_call *call, const vc_evidence *evidence);
  /* Gives all that there is to say so far of the sample that was last described, tried or not: a
   * new array of notes in a form of the subject's own, or NULL. Equal notes are reported once. */
  json_t *(*notes)(void *self);
  /* Whether a failure's attachments show that the rule at fault keeps no state between calls. */
  bool (*is_stateless)(const json_t *attachments);
  /* Is called before the heap is measured for leaks. Gives the bytes then in use on its device. */
  int64_t (*collect_garbage)(void *self);
  /* An exception in the subject's own code makes every later answer worthless, until this takes it.
   * It gives new attachments, of which "exception" is one line, or NULL if there has been none. */
  json_t *(*take_exception)(void *self);
} vc_subject;

static inline bool vc_ran_short(const vc_subject *subject) {
  return subject->ran_short && *subject->ran_short;
}

#endif
