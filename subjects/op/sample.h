/* An op's samples: reading them, varying their form, and calling the op as one says. */
#ifndef VC_SUBJECTS_OP_SAMPLE_H
#define VC_SUBJECTS_OP_SAMPLE_H

#include "dispatch/registry.h"
#include "verify/case/subject.h"

/* sample_text.c reads the notation of docs/samples.md. */

/* In all the lists of a sample together, counting those that are None. */
enum { VC_MAX_LIST_ITEMS = 2 * VC_MAX_INPUTS };

/* `tensor_counts` of an argument that is None. */
enum { VC_ABSENT = -1 };

/* What a vc_sample cannot say of an op's arguments. It is the sample's `user`. */
typedef struct {
  vc_dtype dtype;   /* of the tensors that name none */
  vc_dtypes dtypes; /* from the prefix, or all */
  int tensor_counts[VC_MAX_PARAMETERS];
  uint64_t holes[VC_MAX_PARAMETERS]; /* the items of a Tensor?[] that are None */
} vc_sample_form;

/* The text may name the dtypes that are `known`, and tensors that name none get `dtype`. Everything
 * is allocated in the arena. An error gives the column and the cause. */
bool vc_parse_sample(const char *text, const vc_signature *signature, vc_dtypes known,
                     vc_dtype dtype, vc_arena *arena, vc_sample *sample, vc_error *error);

/* sample_forms.c makes samples with an optional argument left out or given, or a list of another
 * length. The engine derives every other variation, but only the schema knows of these. */

/* NULL if the argument is given tensors. */
vc_attribute *vc_attribute_for(const vc_sample *sample, int argument);

typedef enum {
  VC_LEFT_OUT,
  VC_ONE_ITEM,
  VC_ONE_MORE_ITEM,
  VC_GIVEN,
  VC_REFORM_KINDS
} vc_reform_kind;

/* A change to one argument of one of the op's own samples. */
typedef struct {
  int sample;
  int argument;
  vc_reform_kind kind;
  int guess; /* for VC_GIVEN: which of the likely shapes or values */
} vc_reform;

/* Which forms the samples lack. It starts as all zeros, and is shown each sample in turn. */
typedef struct {
  struct {
    bool is_sampled; /* some valid sample has this form already */
    int base;        /* the sample to change, plus 1 */
  } forms[VC_MAX_PARAMETERS][VC_REFORM_KINDS];
} vc_form_survey;

void vc_survey_sample(vc_form_survey *survey, const vc_signature *signature, int index,
                      const vc_sample *sample);

enum { VC_MOST_REFORMS = 48 };

/* Sets a reform for each form that no sample has, and gives their number. */
int vc_missing_forms(const vc_form_survey *survey, const vc_signature *signature,
                     vc_reform *reforms);

/* The sample is freshly parsed, into `arena`. False if the reform makes nothing new of it, or else
 * with an error. */
bool vc_apply_reform(vc_reform reform, const vc_signature *signature, vc_arena *arena,
                     vc_sample *sample, vc_error *error);

/* sample_call.c */

enum {
  VC_CALL_CANONICAL = 1 << 0, /* results are put in the op's canonical form, if it has one */
  VC_CALL_DECOMPOSED = 1 << 1,
};

/* `tensors` has one for each of the sample's inputs, and `items` is room for the items of lists. */
void vc_sample_args(const vc_sample *sample, const vc_signature *signature,
                    vc_tensor *const *tensors, vc_tensor **items, vc_value *args);

/* What VC_CALL_CANONICAL makes of results that such a call has given. */
vc_tensors vc_canonical_results(vc_ctx *c, vc_entry *entry, const vc_sample *sample,
                                vc_tensor *const *tensors, vc_tensors results);

vc_tensors vc_call_sample(vc_ctx *c, vc_entry *entry, const vc_sample *sample,
                          vc_tensor *const *tensors, unsigned manner);

#endif
