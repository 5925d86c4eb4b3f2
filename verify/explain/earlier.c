#include "verify/explain/earlier.h"

#include <stdio.h>
#include <string.h>

#include "verify/case/case_id.h"
#include "verify/execute/fitting.h"
#include "verify/explain/explain.h"

void vc_put_next_case(vc_writer *id, const vc_executor *executor, const vc_sample *original) {
  char own[VC_ID_SIZE];
  vc_writer writer = VC_WRITER(own);
  vc_put_case_id(&writer, executor->unit, original, &executor->tried);
  size_t name_length = id->length ? vc_case_id_name_length(own) : 0;
  vc_put(id, "%s%s", id->length ? VC_THEN : "", own + name_length);
}

/* An id does not say how guessed domains were fitted, since its seed decides that. */
static void fit_as_planned(vc_executor *executor, vc_sample *original, const vc_sample *varied) {
  vc_fit_guesses(executor, original);
  for (int i = 0; i < original->input_count; i++) {
    vc_domain *domain = &varied->inputs[i].domain;
    domain->words = original->inputs[i].domain.words;
    domain->closeness = original->inputs[i].domain.closeness;
  }
}

bool vc_lead_up_to_case(vc_executor *executor, vc_workspace *space, vc_task *task, const char *id,
                        vc_case *last, vc_remark *earlier, vc_error *error) {
  enum { MOST_SHOWN = 3 };
  *earlier = (vc_remark){.label = "first"};
  vc_writer words = VC_WRITER(earlier->text);
  size_t name_length = vc_case_id_name_length(id);
  int count = 0;
  for (const char *part = id + name_length;; count++) {
    const char *end = strstr(part, VC_THEN "/");
    size_t length = end ? (size_t)(end - part) : strlen(part);
    char *whole = vc_take(space, 1, name_length + length + 1);
    snprintf(whole, name_length + length + 1, "%.*s%.*s", (int)name_length, id, (int)length, part);
    vc_sample *original = vc_take(space, 1, sizeof *original);
    if (!vc_parse_case_id(whole, space, task, &executor->unit, original, last, error))
      return false;
    fit_as_planned(executor, original, last->batch.sample);
    if (!end && count > MOST_SHOWN)
      vc_put(&words, ". Then %d more", count - MOST_SHOWN);
    if (!end)
      return true;
    if (count < MOST_SHOWN)
      vc_put(&words, "%s%s", count ? ". Then " : "", vc_spell_case(last).text);
    vc_execute_case(executor, last);
    part = end + strlen(VC_THEN);
  }
}

void vc_remark_on_earlier(vc_failure *failure, const vc_remark *earlier) {
  if (!earlier->text[0])
    return;
  snprintf(failure->remarks[0].label, sizeof failure->remarks[0].label, "then");
  memmove(failure->remarks + 1, failure->remarks, (VC_MOST_REMARKS - 1) * sizeof *earlier);
  failure->remarks[0] = *earlier;
  failure->remark_count += failure->remark_count < VC_MOST_REMARKS;
}
