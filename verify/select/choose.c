#include "verify/select/choose.h"

#include <stdlib.h>

static int value_count(const vc_criteria *criteria) {
  return criteria->specifics.count + criteria->full_params.count;
}

size_t vc_candidate_bytes(const vc_test *test) {
  size_t words =
      (size_t)value_count(test->criteria) + (size_t)test->id_text.length / sizeof(vc_key) + 1;
  return sizeof(vc_candidate) + words * sizeof(vc_key);
}

const char *vc_candidate_id(const vc_candidate *candidate) {
  return (const char *)(candidate->values + value_count(candidate->criteria));
}

/* To lack a parameter is one more value of it. */
static vc_key value_of(const vc_selection_config *config, const vc_test *test, vc_key name) {
  if (name == config->rank || name == config->dtype)
    return name == config->rank ? test->rank : test->dtype;
  for (int i = 0; i < test->argument_count; i++)
    if (test->arguments[i].name == name)
      return test->arguments[i].value;
  return name == config->shape ? test->shape : 0;
}

static vc_key bucket_of(const vc_selection_config *config, const vc_test *test) {
  vc_keys permutes = test->criteria->permutes;
  vc_key bucket = vc_key_then(test->op, test->error);
  for (int i = 0; i < permutes.count && !test->error; i++)
    bucket = vc_key_then(bucket, value_of(config, test, permutes.items[i]));
  return bucket;
}

static vc_key share_in_group(const vc_test *test, vc_key name, vc_key value) {
  for (int i = 0; i < test->criteria->groups.count; i++)
    if (test->criteria->groups.items[i] == name)
      return 0;
  return vc_key_then(name, value);
}

/* A sum, since the order of the arguments makes no difference. */
static vc_key group_of(const vc_selection_config *config, const vc_test *test) {
  vc_key sum = share_in_group(test, config->dtype, test->dtype) +
               share_in_group(test, config->rank, test->rank) +
               share_in_group(test, config->shape, value_of(config, test, config->shape));
  for (int i = 0; i < test->argument_count; i++)
    if (test->arguments[i].name != config->shape)
      sum += share_in_group(test, test->arguments[i].name, ~test->arguments[i].value);
  return sum;
}

void vc_make_candidate(const vc_selection_config *config, const vc_test *test,
                       vc_candidate *candidate) {
  const vc_criteria *criteria = test->criteria;
  *candidate = (vc_candidate){.criteria = criteria,
                              .id = test->id,
                              .op = test->op,
                              .bucket = bucket_of(config, test),
                              .bytes = (uint32_t)vc_candidate_bytes(test),
                              .is_invalid = test->error != 0};
  candidate->group = vc_key_then(candidate->bucket, group_of(config, test));
  vc_key *next = candidate->values;
  for (int i = 0; i < value_count(criteria); i++) {
    int full = i - criteria->specifics.count;
    vc_key name = full < 0 ? criteria->specifics.items[i] : criteria->full_params.items[full];
    vc_key value = value_of(config, test, name);
    bool counts = full >= 0 || (value && vc_is_specific(config, criteria, name, value));
    *next++ = counts ? vc_key_then(vc_key_then(candidate->bucket, (uint64_t)i), value) : 0;
  }
  next[(size_t)test->id_text.length / sizeof *next] = 0;
  memcpy(next, test->id_text.start, (size_t)test->id_text.length);
}

bool vc_add_candidate(vc_symbols *list, vc_candidate *candidate) {
  vc_symbol *id = vc_symbol_for(list, vc_as_name(&candidate->id));
  if (id && !id->object)
    id->object = candidate;
  return id;
}

typedef struct {
  vc_key rank;
  vc_candidate *candidate;
} ranked_candidate;

static int compare_ranks(const void *a, const void *b) {
  vc_key left = ((const ranked_candidate *)a)->rank;
  vc_key right = ((const ranked_candidate *)b)->rank;
  return (left > right) - (left < right);
}

/* A shuffle goes by a hash of the seed and the id, so the order of two tests depends on no other
 * test. NULL if memory is short. */
static ranked_candidate *put_in_order(const vc_symbols *list, int64_t seed) {
  ranked_candidate *order = calloc((size_t)list->count + 1, sizeof *order);
  for (int i = 0; order && i < list->count; i++) {
    vc_candidate *test = list->items[i].object;
    order[i] = (ranked_candidate){vc_key_then((uint64_t)seed, test->id), test};
  }
  if (order && seed != VC_UNSHUFFLED)
    qsort(order, (size_t)list->count, sizeof *order, compare_ranks);
  return order;
}

typedef struct {
  vc_symbols counts; /* by bucket */
  vc_symbols values; /* that each bucket has met */
  vc_symbols groups; /* of the tests taken */
  bool out_of_memory;
} chooser;

/* Adds 1 to a key's count, and gives what it was. */
static int count_up(chooser *c, vc_symbols *table, const vc_key *key) {
  vc_symbol *count = vc_symbol_for(table, vc_as_name(key));
  c->out_of_memory = c->out_of_memory || !count;
  return count ? count->meaning++ : 0;
}

static bool is_taken_for_itself(chooser *c, const vc_candidate *test) {
  const vc_criteria *criteria = test->criteria;
  if (test->is_invalid)
    return count_up(c, &c->counts, &test->bucket) < criteria->num_errorifs;
  if (criteria->all)
    return true;
  bool is_specific = false;
  bool is_new = criteria->full_params.count == 0;
  for (int i = 0; i < criteria->specifics.count; i++)
    is_specific = (test->values[i] && !count_up(c, &c->values, &test->values[i])) || is_specific;
  for (int i = criteria->specifics.count; i < value_count(criteria); i++)
    is_new = !count_up(c, &c->values, &test->values[i]) || is_new;
  return is_specific || (is_new && count_up(c, &c->counts, &test->bucket) < criteria->maximum);
}

bool vc_choose(const vc_symbols *list, int64_t shuffle_seed) {
  ranked_candidate *order = put_in_order(list, shuffle_seed);
  chooser c = {.out_of_memory = !order};
  for (int i = 0; i < list->count && !c.out_of_memory; i++) {
    vc_candidate *test = order[i].candidate;
    if (is_taken_for_itself(&c, test))
      count_up(&c, &c.groups, &test->group);
    test->is_taken = vc_find_symbol(&c.groups, vc_as_name(&test->group));
  }
  free(order);
  vc_symbols_free(&c.counts);
  vc_symbols_free(&c.values);
  vc_symbols_free(&c.groups);
  return !c.out_of_memory;
}
