/* The stock rules that fit ops without a rule, as text and as JSON. */
#ifndef VC_VERIFY_REPORT_SUGGESTIONS_H
#define VC_VERIFY_REPORT_SUGGESTIONS_H

#include "verify/report/bench.h"

typedef struct {
  const char *op;
  const char *baseline; /* what vmap uses now: "fallback" or "decomposition" */
  const char *withheld; /* the stock rule that was taken from it, or NULL */
  const char *rule;     /* NULL if none fits */
  bool partial;
  int64_t compared; /* the cases in which the rule gave the loop's values */
  /* Both are 0 unless both could be timed. */
  double baseline_microseconds;
  double rule_microseconds;
  char note[VC_MESSAGE_SIZE]; /* why no rule could fit, or why there are no times */
} vc_suggestion;

typedef struct {
  vc_suggestion *items;
  int count;
  const char *profile;
  int64_t batch_size;
} vc_suggestions;

void vc_show_suggestions(const vc_terminal *terminal, const vc_suggestions *suggestions);
json_t *vc_suggestions_json(const vc_suggestions *suggestions);

#endif
