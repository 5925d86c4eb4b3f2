/* A case of the plan as a test to select. docs/selection.md has its parameters. */
#ifndef VC_VERIFY_SELECT_CASE_H
#define VC_VERIFY_SELECT_CASE_H

#include "verify/plan/request.h"
#include "verify/select/choose.h"

typedef struct {
  vc_test test; /* without the text of its id */
  vc_test_argument *parameters;
} vc_case_test;

/* For the cases of one plan, and in its memory. */
void vc_case_test_init(vc_case_test *described, const vc_selection_config *config,
                       const vc_plan_request *request);
void vc_case_test_update(vc_case_test *described, const vc_planned_case *planned);

#endif
