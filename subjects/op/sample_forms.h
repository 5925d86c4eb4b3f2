/* Samples of other forms than an op's own: an optional argument left out, or a list of another
 * length. The engine derives every other variation, but only the schema knows of these. */
#ifndef VC_SUBJECTS_OP_SAMPLE_FORMS_H
#define VC_SUBJECTS_OP_SAMPLE_FORMS_H

#include "subjects/op/sample_text.h"

/* NULL if the argument is given tensors. */
vc_attribute *vc_attribute_for(const vc_sample *sample, int argument);

typedef enum { VC_LEFT_OUT, VC_ONE_ITEM, VC_ONE_MORE_ITEM, VC_REFORM_KINDS } vc_reform_kind;

/* A change to one argument of one of the op's own samples. */
typedef struct {
  int sample;
  int argument;
  vc_reform_kind kind;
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

enum { VC_MOST_REFORMS = 16 };

/* Sets a reform for each form that no sample has, and gives their number. */
int vc_missing_forms(const vc_form_survey *survey, vc_reform *reforms);

/* The sample is freshly parsed, into `arena`. False if memory is short. */
bool vc_apply_reform(vc_reform reform, const vc_signature *signature, vc_arena *arena,
                     vc_sample *sample);

#endif
