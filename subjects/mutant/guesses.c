#include "subjects/mutant/guesses.h"

#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/dtype.h"
#include "dispatch/call.h"
#include "dispatch/schema/domain_text.h"
#include "verify/case/random.h"
#include "verify/case/sample.h"

enum { DRAWS = 400, MOST_EDITS = 4, MOST_AXES = 4 };

typedef struct {
  const vc_signature *signature;
  vc_workspace *space;
  vc_random random;
  vc_sample *sample;
} guessing;

static int below(guessing *g, int limit) { return (int)vc_random_below(&g->random, limit); }

static void drop_all_axes(guessing *g, int input, int64_t extent) {
  while (g->sample->inputs[input].rank > 0)
    vc_drop_axis(g->sample, input, 0);
}

static void drop_first_axis(guessing *g, int input, int64_t extent) {
  if (g->sample->inputs[input].rank > 0)
    vc_drop_axis(g->sample, input, 0);
}

static void add_axis(guessing *g, int input, int64_t extent) {
  if (g->sample->inputs[input].rank < MOST_AXES)
    vc_add_leading_axis(g->sample, input, extent);
}

static void grow_short_axes(guessing *g, int input, int64_t extent) {
  vc_input *grown = &g->sample->inputs[input];
  for (int axis = 0; axis < grown->rank; axis++)
    grown->shape[axis] = grown->shape[axis] < 2 ? extent : grown->shape[axis];
}

/* The other words of a domain may be what the op needs, whether or not it checks them. */
static void forget_signs_and_range(guessing *g, int input, int64_t extent) {
  g->sample->inputs[input].domain.words &= ~(unsigned)(VC_DOMAIN_RANGE | VC_DOMAIN_POSITIVE);
}

/* Of one input, or of all alike. */
static void edit_inputs(guessing *g) {
  static void (*const edits[])(guessing *, int, int64_t) = {
      drop_all_axes, drop_first_axis, add_axis, add_axis, grow_short_axes, forget_signs_and_range};
  int edit = below(g, VC_LENGTH(edits)), extent = 2 + below(g, 2);
  int chosen = below(g, 2 * g->sample->input_count);
  for (int i = 0; i < g->sample->input_count; i++)
    if (i == chosen || chosen >= g->sample->input_count)
      edits[edit](g, i, extent);
}

/* One extent, or all that equal it, becomes small or the same as another. */
static void edit_extents(guessing *g) {
  vc_extents extents = vc_extents_of(g->sample);
  if (extents.count == 0)
    return;
  int chosen = below(g, extents.count);
  vc_set equal = below(g, 3) ? vc_extents_equal_to(&extents, *extents.at[chosen]) : vc_only(chosen);
  vc_resize(g->sample, &extents, equal,
            below(g, 2) ? below(g, 3) : *extents.at[below(g, extents.count)]);
}

static vc_value other_list(guessing *g, int length) {
  int64_t *items = vc_take(g->space, length, sizeof *items);
  for (int i = 0, first = below(g, 4) - 1; i < length; i++)
    items[i] = first + i * below(g, 2);
  return vc_int_list((vc_ints){items, length});
}

/* An optional tensor is given as its shape: that of an input, or its last axes, or one of them. */
static vc_value other_shape(guessing *g) {
  const vc_input *like = &g->sample->inputs[below(g, g->sample->input_count)];
  int first = below(g, like->rank + 1);
  int rank = first < like->rank && below(g, 2) ? 1 : like->rank - first;
  int64_t *shape = vc_take(g->space, VC_MAX_RANK, sizeof *shape);
  memcpy(shape, like->shape, sizeof like->shape);
  return vc_int_list((vc_ints){shape + first, rank});
}

static vc_value other_value(guessing *g, const vc_attribute *attribute) {
  static const double reals[] = {0, 0.5, 1, 2, -1};
  const vc_parameter *parameter = &g->signature->arguments[attribute->argument];
  if (attribute->has_default && below(g, 4) == 0)
    return attribute->default_value;
  switch (parameter->type) {
  case VC_PARAMETER_TENSOR:
    return parameter->is_list ? attribute->value : other_shape(g);
  case VC_PARAMETER_TEXT:
    return attribute->value;
  case VC_PARAMETER_DTYPE:
    return vc_int(below(g, 2) ? VC_F64 : VC_I64);
  case VC_PARAMETER_REAL:
  case VC_PARAMETER_SCALAR:
    return vc_real(reals[below(g, VC_LENGTH(reals))]);
  case VC_PARAMETER_BOOL:
    return parameter->is_list ? attribute->value : vc_bool(below(g, 2));
  default:
    return parameter->is_list
               ? other_list(g, parameter->list_length ? parameter->list_length : below(g, 3))
               : vc_int(below(g, 5) - 1);
  }
}

static void edit_attribute(guessing *g) {
  if (g->sample->attribute_count == 0) {
    edit_inputs(g);
    return;
  }
  vc_attribute *attribute = &g->sample->attributes[below(g, g->sample->attribute_count)];
  attribute->value = other_value(g, attribute);
}

/* Gives the input after them. */
static const vc_input *put_tensors(vc_writer *text, const guessing *g, int argument,
                                   const vc_input *input) {
  const vc_sample_form *form = g->sample->user;
  bool is_list = g->signature->arguments[argument].is_list;
  vc_put(text, "%s", is_list ? "(" : "");
  for (int item = 0; item < form->tensor_counts[argument]; item++) {
    bool is_hole = vc_in_set(form->holes[argument], item);
    vc_put(text, "%s%s", item ? ", " : "", is_hole ? "None" : "");
    if (is_hole)
      continue;
    vc_put(text, "%s%s%s", input->fixed_dtype ? vc_dtype_name(input->dtype) : "",
           vc_spell_ints(vc_input_shape(input)).text, vc_spell_domain(&input->domain).text);
    input++;
  }
  vc_put(text, "%s", is_list ? ")" : "");
  return input;
}

static const char *spell_sample(const guessing *g) {
  char buffer[1024];
  vc_writer text = VC_WRITER(buffer);
  const vc_input *input = g->sample->inputs;
  bool needs_name = false;
  for (int i = 0; i < g->signature->argument_count; i++) {
    const vc_parameter *parameter = &g->signature->arguments[i];
    const vc_attribute *attribute = vc_attribute_for(g->sample, i);
    needs_name = needs_name || attribute;
    if (attribute && vc_is_at_default(attribute))
      continue;
    vc_put(&text, "%s", text.length ? ", " : "");
    if (attribute) {
      vc_put_attribute(&text, parameter, attribute->value);
      continue;
    }
    if (needs_name)
      vc_put(&text, "%s=", parameter->name);
    input = put_tensors(&text, g, i, input);
  }
  return vc_kept_text(g->space, buffer, text.length);
}

static bool parse(const vc_op_subject *op, const char *text, vc_dtype dtype, vc_sample *sample) {
  vc_arena *memory = &op->host->sample_memory;
  vc_arena_rewind(memory, (vc_arena_mark){0});
  return vc_parse_sample(text, &op->entry->signature, VC_ALL_DTYPES, dtype, memory, sample,
                         &(vc_error){0});
}

static int compare_texts(const void *a, const void *b) {
  const char *first = *(const char *const *)a, *second = *(const char *const *)b;
  int longer_by = (int)strlen(first) - (int)strlen(second);
  return longer_by ? longer_by : strcmp(first, second);
}

vc_guesses vc_guess_samples(const vc_op_subject *op, vc_workspace *space) {
  static void (*const edits[])(guessing *) = {edit_inputs, edit_extents, edit_attribute};
  guessing g = {&op->entry->signature, space, vc_random_stream(0, 0, 0, 0), NULL};
  const char **texts = vc_take(space, DRAWS, sizeof *texts);
  int count = 0;
  for (int draw = 0; draw < DRAWS && op->own_sample_count > 0; draw++) {
    vc_sample own;
    if (!parse(op, op->entry->op.samples[draw % op->own_sample_count], VC_F32, &own) ||
        own.input_count == 0)
      continue;
    g.sample = vc_sample_copy(space, &own);
    for (int left = below(&g, MOST_EDITS + 1); left > 0; left--)
      edits[below(&g, VC_LENGTH(edits))](&g);
    texts[count++] = spell_sample(&g);
  }
  qsort(texts, (size_t)count, sizeof *texts, compare_texts);
  vc_guesses guesses = {texts, 0};
  for (int i = 0; i < count; i++)
    if (i == 0 || strcmp(texts[i], texts[guesses.count - 1]) != 0)
      texts[guesses.count++] = texts[i];
  return guesses;
}

static bool describe(void *self, int index, vc_dtype dtype, vc_sample *sample, vc_error *error) {
  const vc_mutant *mutant = self;
  if (!parse(&mutant->base, mutant->guesses.texts[index], dtype, sample))
    return false;
  sample->is_guess = true;
  sample->is_exact = vc_rounds_nothing(mutant->base.entry);
  return true;
}

static vc_dtypes one_of(vc_dtypes dtypes, vc_dtype preferred) {
  return vc_dtype_in(preferred, dtypes) ? VC_DTYPE_BIT(preferred) : dtypes & -dtypes;
}

/* The guesses vary shapes and attributes themselves, so the plan need not. An op that has only
 * integers is given no floats, and one that has any float may well take f64. */
void vc_use_guesses(vc_mutant *mutant, vc_guesses guesses) {
  vc_subject *subject = &mutant->base.subject;
  const vc_fault *fault = mutant->fault;
  vc_dtypes floats = subject->dtypes & VC_FLOATS;
  floats = floats && fault->shown_by == VC_DIMENSION_DTYPES ? VC_DTYPE_BIT(VC_F64) : floats;
  subject->dtypes = one_of(floats, VC_F32) | one_of(subject->dtypes & ~VC_FLOATS, VC_I64);
  subject->dimensions_left_out |= ~(VC_DIMENSION_BIT(VC_DIMENSION_POSITIONS) |
                                    VC_DIMENSION_BIT(fault->shown_by ? fault->needs : 0));
  subject->sample_count = guesses.count;
  subject->describe = describe;
  mutant->guesses = guesses;
}

bool vc_resets_the_unsampled(const vc_mutant *mutant) {
  const vc_op_subject *op = &mutant->base;
  if (mutant->fault->site != VC_AT_ARGUMENT || mutant->fault->edit != vc_reset_argument)
    return false;
  for (int i = 0; i < op->own_sample_count; i++) {
    vc_sample sample;
    if (!parse(op, op->entry->op.samples[i], VC_F32, &sample) || sample.error)
      continue;
    const vc_attribute *attribute = vc_attribute_for(&sample, mutant->index);
    if (!attribute || !(vc_is_at_default(attribute) || attribute->value.kind == VC_VALUE_NONE))
      return false;
  }
  vc_parameter_type type = op->entry->signature.arguments[mutant->index].type;
  return type == VC_PARAMETER_TENSOR || type == VC_PARAMETER_TEXT;
}
