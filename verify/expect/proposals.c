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

/* An entry is for all of a function's calls. NULL if memory is short. */
static const char *without_call(vc_proposals *proposals, const char *name) {
  return vc_arena_string(&proposals->texts, name,
                         (size_t)(vc_parts_of_name(name).call.start - name));
}

/* In a name that has no namespace, such as linalg.norm, no dot is known to begin a variant. */
static vc_substring without_variant(const char *name) {
  return strstr(name, "::") ? vc_without_variant(name) : vc_whole(name);
}

bool vc_note_op(vc_proposals *proposals, const char *name) {
  if (!(name = without_call(proposals, name)))
    return false;
  if (vc_find_symbol(&proposals->ops, vc_whole(name)))
    return true;
  for (int length = vc_without_variant(name).length;;
       length += 1 + (int)strcspn(name + length + 1, ".")) {
    vc_symbol *family = vc_symbol_for(&proposals->families, (vc_substring){name, length});
    if (!family)
      return false;
    family->meaning++;
    if (!name[length])
      return vc_add_symbol(&proposals->ops, vc_whole(name), 1);
  }
}

/* What shows on `positions` needs nothing special, and so may show anywhere. */
static void narrow(vc_proposal *proposal, const vc_failure *failure) {
  unsigned dimensions = failure->dimensions;
  bool is_anywhere = !dimensions || (dimensions & VC_DIMENSION_BIT(VC_DIMENSION_POSITIONS));
  bool may_spread =
      failure->is_cut_short && dimensions != VC_DIMENSION_BIT(VC_DIMENSION_EMPTY_BATCH);
  proposal->dimensions = is_anywhere || (may_spread && !proposal->skips) ? 0 : dimensions;
  /* A skip would let the cases run that this crash has held back, and those may crash in turn. */
  proposal->skips = proposal->skips && (is_anywhere || !may_spread);
  for (vc_verdict verdict = VC_FAIL_VALUES; verdict < VC_VERDICT_COUNT && !proposal->skips;
       verdict++)
    if (verdict == failure->verdict || (failure->kinds & VC_KIND_BIT(verdict)) ||
        (failure->is_cut_short && vc_family_of(verdict) == vc_family_of(failure->verdict)))
      proposal->kinds |= VC_KIND_BIT(verdict);
}

bool vc_propose_for_failure(vc_proposals *proposals, vc_proposal proposal,
                            const vc_failure *failure) {
  const char *name = without_call(proposals, proposal.op);
  if (!name)
    return false;
  vc_substring op = without_variant(name);
  proposal.has_other_variants = vc_look_up(&proposals->families, op).meaning >
                                vc_look_up(&proposals->ops, vc_whole(name)).meaning;
  proposal.variant = name[op.length] ? name + op.length + 1 : "";
  proposal.op = vc_arena_string(&proposals->texts, op.start, (size_t)op.length);
  /* A crash or a hang in the kernel shows as a failure of the plain call. */
  vc_verdict verdict = failure->verdict;
  proposal.skips =
      verdict == VC_FAIL_CRASH || verdict == VC_FAIL_PLAIN_CALL || vc_is_stall(verdict);
  proposal.dtypes = proposal.dtypes ? proposal.dtypes : VC_EVERY_DTYPE;
  if (proposals->is_narrow)
    narrow(&proposal, failure);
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
                              .device = subject->device_type,
                              .dtypes = vc_failing_dtypes(failure),
                              .dtypes_of_op = subject->dtypes};
      /* The dtypes that were given up on untried may hang too. */
      if (vc_is_stall(failure->verdict))
        proposal.dtypes |= summary->dtypes.unfinished & ~summary->dtypes.passed;
      if ((!missing_rules_only || failure->verdict == VC_FAIL_NO_RULE) &&
          !vc_propose_for_failure(proposals, proposal, failure))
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
  order = order ? order : (a->kinds > b->kinds) - (a->kinds < b->kinds);
  return order ? order : strcmp(device_of(a), device_of(b));
}

/* From here on, a proposal is dropped by being left with no dtypes. */
static void join_dtypes(vc_proposal *begin, vc_proposal *end) {
  vc_dtypes skipped = 0;
  for (vc_proposal *at = begin; at < end; at++) {
    if (at + 1 < end && compare_proposals(at, at + 1) == 0) {
      at[1].dtypes |= at->dtypes;
      at[1].dimensions = at->dimensions && at[1].dimensions ? at->dimensions | at[1].dimensions : 0;
      at[1].may_pass |= at->may_pass;
      at->dtypes = 0;
    }
    at->dtypes &= ~skipped;
    if (at->dtypes && (at->dtypes & VC_DTYPE_BIT(VC_F32) || !(at->dtypes_of_op & ~at->dtypes)))
      at->dtypes = VC_EVERY_DTYPE;
    skipped |= at->skips && !at->dimensions ? at->dtypes : 0;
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

static bool is_within(unsigned set, unsigned other) { return !other || (set && !(set & ~other)); }

/* An entry for a function covers its derivatives, and one for several kinds covers each. */
static bool is_covered(const vc_proposal *proposal, const vc_proposal *items, int count) {
  vc_name_parts parts = vc_parts_of_name(proposal->op);
  if (!parts.derivative.length && !proposal->kinds)
    return false;
  for (const vc_proposal *at = items; at < items + count; at++)
    if (at != proposal && at->dtypes && at->suite == proposal->suite &&
        (!at->device || strcmp(at->device, device_of(proposal)) == 0) &&
        (vc_substring_is(parts.op, at->op) || strcmp(proposal->op, at->op) == 0) &&
        strcmp(at->variant, proposal->variant) == 0 && at->skips >= proposal->skips &&
        is_within(proposal->dtypes, at->dtypes) && is_within(proposal->kinds, at->kinds) &&
        is_within(proposal->dimensions, at->dimensions))
      return true;
  return false;
}

static void drop_those_covered(vc_proposals *proposals) {
  vc_proposal *items = proposals->items;
  int count = proposals->count;
  for (int i = 0; i < count; i++)
    items[i].dtypes = is_covered(&items[i], items, count) ? 0 : items[i].dtypes;
  proposals->count = 0;
  for (int i = 0; i < count; i++)
    if (items[i].dtypes)
      items[proposals->count++] = items[i];
}

void vc_settle_proposals(vc_proposals *proposals) {
  if (proposals->count == 0)
    return;
  vc_proposal *items = proposals->items, *last = items + proposals->count;
  qsort(items, (size_t)proposals->count, sizeof *items, compare_proposals);
  for (vc_proposal *begin = items, *end = items; begin < last; begin = end) {
    while (end < last && compare_tests(begin, end) == 0)
      end++;
    join_dtypes(begin, end);
    join_devices(begin, end);
  }
  drop_those_covered(proposals);
}

void vc_proposals_free(vc_proposals *proposals) {
  free(proposals->items);
  vc_arena_free(&proposals->texts);
  vc_symbols_free(&proposals->ops);
  vc_symbols_free(&proposals->families);
  *proposals = (vc_proposals){0};
}
