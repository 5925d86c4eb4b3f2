#include "verify/expect/proposals.h"

#include <stdlib.h>

#include "verify/case/op_name.h"

static bool keep(vc_proposals *proposals, const char **text) {
  if (!*text)
    return true;
  *text = vc_arena_string(&proposals->texts, *text, strlen(*text));
  return *text;
}

bool vc_propose(vc_proposals *proposals, vc_proposal proposal) {
  if (proposals->count == proposals->capacity) {
    int capacity = 2 * proposals->capacity + 16;
    vc_proposal *items = realloc(proposals->items, (size_t)capacity * sizeof *items);
    if (!items)
      return false;
    proposals->items = items;
    proposals->capacity = capacity;
  }
  if (!keep(proposals, &proposal.op) || !keep(proposals, &proposal.variant) ||
      !keep(proposals, &proposal.device))
    return false;
  proposals->items[proposals->count++] = proposal;
  return true;
}

bool vc_leave_unplaced(vc_proposals *proposals, vc_unplaced line) {
  vc_unplaced *kept = vc_arena_alloc(&proposals->texts, sizeof *kept);
  if (!kept || !keep(proposals, &line.file) || !keep(proposals, &line.text))
    return false;
  *kept = line;
  *(proposals->unplaced ? &proposals->last_unplaced->next : &proposals->unplaced) = kept;
  proposals->last_unplaced = kept;
  proposals->unplaced_count++;
  return true;
}

bool vc_note_op(vc_proposals *proposals, const char *name) {
  if (vc_find_symbol(&proposals->ops, vc_whole(name)))
    return true;
  vc_symbol *family =
      keep(proposals, &name) ? vc_symbol_for(&proposals->families, vc_without_variant(name)) : NULL;
  return family && ++family->meaning && vc_add_symbol(&proposals->ops, vc_whole(name), 1);
}

bool vc_propose_for_verdict(vc_proposals *proposals, vc_proposal proposal, vc_verdict verdict) {
  vc_substring op = vc_without_variant(proposal.op);
  proposal.has_other_variants = vc_look_up(&proposals->families, op).meaning >
                                vc_look_up(&proposals->ops, vc_whole(proposal.op)).meaning;
  proposal.variant = vc_variant_name(proposal.op);
  proposal.op = vc_arena_string(&proposals->texts, op.start, (size_t)op.length);
  /* A crash or a hang in the kernel shows as a failure of the plain call. */
  proposal.skips =
      verdict == VC_FAIL_CRASH || verdict == VC_FAIL_PLAIN_CALL || vc_is_stall(verdict);
  proposal.dtypes = proposal.dtypes ? proposal.dtypes : VC_EVERY_DTYPE;
  return proposal.op && vc_propose(proposals, proposal);
}

bool vc_propose_for_findings(vc_proposals *proposals, const vc_findings *findings,
                             bool missing_rules_only) {
  for (int i = 0; i < findings->summary_count; i++)
    if (!vc_note_op(proposals, findings->summaries[i].task->subject->name))
      return false;
  for (int i = 0; i < findings->summary_count; i++) {
    const vc_summary *summary = &findings->summaries[i];
    const vc_subject *subject = summary->task->subject;
    for (int k = 0; k < summary->failure_count; k++) {
      const vc_failure *failure = &summary->failures[k];
      vc_proposal proposal = {.suite = summary->task->suite,
                              .op = subject->name,
                              .dtypes = vc_failing_dtypes(failure),
                              .dtypes_of_op = subject->dtypes};
      /* The dtypes that were given up on untried may hang too. */
      if (vc_is_stall(failure->verdict))
        proposal.dtypes |= summary->dtypes.unfinished & ~summary->dtypes.passed;
      if ((!missing_rules_only || failure->verdict == VC_FAIL_NO_RULE) &&
          !vc_propose_for_verdict(proposals, proposal, failure->verdict))
        return false;
    }
  }
  return true;
}

static int compare_tests(const vc_proposal *a, const vc_proposal *b) {
  int order = strcmp(a->suite->name, b->suite->name);
  order = order ? order : strcmp(a->op, b->op);
  return order ? order : strcmp(a->variant, b->variant);
}

static const char *device_of(const vc_proposal *proposal) {
  return proposal->device ? proposal->device : "";
}

static int compare_proposals(const void *first, const void *second) {
  const vc_proposal *a = first, *b = second;
  int order = compare_tests(a, b);
  order = order ? order : b->skips - a->skips;
  return order ? order : strcmp(device_of(a), device_of(b));
}

/* From here on, a proposal is dropped by being left with no dtypes. */
static void join_dtypes(vc_proposal *begin, vc_proposal *end) {
  vc_dtypes skipped = 0;
  for (vc_proposal *at = begin; at < end; at++) {
    if (at + 1 < end && compare_proposals(at, at + 1) == 0) {
      at[1].dtypes |= at->dtypes;
      at[1].may_pass |= at->may_pass;
      at->dtypes = 0;
    }
    at->dtypes &= ~skipped;
    if (at->dtypes && (at->dtypes & VC_DTYPE_BIT(VC_F32) || !(at->dtypes_of_op & ~at->dtypes)))
      at->dtypes = VC_EVERY_DTYPE;
    skipped |= at->skips ? at->dtypes : 0;
  }
}

static vc_proposal *find_device(vc_proposal *begin, vc_proposal *end, const char *device) {
  for (vc_proposal *at = begin; at < end; at++)
    if (at->dtypes && strcmp(device_of(at), device) == 0)
      return at;
  return NULL;
}

/* Devices that fail in different dtypes keep a line each, so that neither expects too much. */
static void join_devices(vc_proposal *begin, vc_proposal *end) {
  vc_proposal *cpu = find_device(begin, end, "cpu"), *cuda = find_device(begin, end, "cuda");
  if (!cpu || !cuda || cpu->dtypes != cuda->dtypes)
    return;
  cpu->device = NULL;
  for (vc_proposal *at = begin; at < end; at++)
    if (at != cpu && !at->skips && !(at->dtypes & ~cpu->dtypes)) {
      cpu->may_pass |= at->may_pass;
      at->dtypes = 0;
    }
}

void vc_settle_proposals(vc_proposals *proposals) {
  if (proposals->count == 0)
    return;
  vc_proposal *items = proposals->items, *last = items + proposals->count;
  qsort(items, (size_t)proposals->count, sizeof *items, compare_proposals);
  proposals->count = 0;
  for (vc_proposal *begin = items, *end = items; begin < last;) {
    while (end < last && compare_tests(begin, end) == 0)
      end++;
    join_dtypes(begin, end);
    join_devices(begin, end);
    for (; begin < end; begin++)
      if (begin->dtypes)
        items[proposals->count++] = *begin;
  }
}

void vc_proposals_free(vc_proposals *proposals) {
  free(proposals->items);
  vc_arena_free(&proposals->texts);
  vc_symbols_free(&proposals->ops);
  vc_symbols_free(&proposals->families);
  *proposals = (vc_proposals){0};
}
