#include "ops/linalg/equation.h"

#include <inttypes.h>
#include <string.h>

enum { FIRST_LETTER = VC_MAX_RANK, NO_ELLIPSIS = -1 };

static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

static const vc_label_set ellipsis_labels = (UINT64_C(1) << FIRST_LETTER) - 1;

vc_label_set vc_set_of_labels(vc_ints labels) {
  vc_label_set set = 0;
  for (int i = 0; i < labels.count; i++)
    set |= vc_label_bit(labels.items[i]);
  return set;
}

typedef struct {
  vc_ints labels; /* of the letters */
  int ellipsis;   /* how many of them come before it */
} subscripts;

/* Reads up to a comma, an arrow or the end. */
static subscripts read_subscripts(vc_ctx *c, const char **text) {
  subscripts read = {VC_NO_INTS, NO_ELLIPSIS};
  for (; **text && **text != ',' && strncmp(*text, "->", 2) != 0 && !vc_failed(c); ++*text) {
    const char *letter = strchr(letters, **text);
    if (letter && read.labels.count == VC_MAX_RANK) {
      vc_fail(c, VC_ERROR_ARGUMENT, "equation gives a tensor more than %d labels", VC_MAX_RANK);
    } else if (letter) {
      read.labels =
          vc_ints_insert(c, read.labels, read.labels.count, FIRST_LETTER + (letter - letters));
    } else if (strncmp(*text, "...", 3) == 0 && read.ellipsis == NO_ELLIPSIS) {
      read.ellipsis = read.labels.count;
      *text += 2;
    } else if (**text != ' ') {
      vc_fail(c, VC_ERROR_ARGUMENT,
              "equation may give a tensor only letters and one ellipsis, but goes on with '%s'",
              *text);
    }
  }
  return read;
}

static vc_ints spell_out(vc_ctx *c, subscripts read, int ellipsis_rank) {
  for (int i = 1; read.ellipsis != NO_ELLIPSIS && i <= ellipsis_rank; i++)
    read.labels = vc_ints_insert(c, read.labels, read.ellipsis, FIRST_LETTER - i);
  return read.labels;
}

static vc_ints read_operand(vc_ctx *c, const char **text, const vc_tensor *operand, int number) {
  subscripts read = read_subscripts(c, text);
  int unnamed = vc_rank(operand) - read.labels.count;
  if (unnamed < 0 || (unnamed > 0 && read.ellipsis == NO_ELLIPSIS))
    vc_fail(c, VC_ERROR_ARGUMENT, "equation has %d labels for operand %d, whose rank is %d",
            read.labels.count, number, vc_rank(operand));
  return spell_out(c, read, unnamed);
}

static void refuse_extents(vc_ctx *c, int64_t label, int64_t one, int64_t another) {
  char name[] = "...";
  if (label >= FIRST_LETTER) {
    name[0] = letters[label - FIRST_LETTER];
    name[1] = '\0';
  }
  vc_fail(c, VC_ERROR_ARGUMENT, "'%s' stands for extents of both %" PRId64 " and %" PRId64, name,
          one, another);
}

/* An extent of 1 broadcasts between operands, but not within one. */
static void merge_extents(vc_ctx *c, vc_ints labels, vc_ints shape, int64_t *extents) {
  for (int axis = 0; axis < labels.count; axis++) {
    int64_t label = labels.items[axis];
    int64_t extent = shape.items[axis];
    for (int earlier = 0; earlier < axis; earlier++)
      if (labels.items[earlier] == label && shape.items[earlier] != extent)
        refuse_extents(c, label, shape.items[earlier], extent);
    if (extents[label] == 1)
      extents[label] = extent;
    else if (extent != 1 && extent != extents[label])
      refuse_extents(c, label, extents[label], extent);
  }
}

static vc_ints implicit_output(vc_ctx *c, vc_label_set used, vc_label_set repeated) {
  vc_ints output = VC_NO_INTS;
  for (int label = 0; label < VC_LABEL_COUNT; label++)
    if (used & (ellipsis_labels | ~repeated) & vc_label_bit(label))
      output = vc_ints_insert(c, output, output.count, label);
  return output;
}

static vc_ints read_output(vc_ctx *c, const char *text, vc_label_set used) {
  vc_ints output =
      spell_out(c, read_subscripts(c, &text), __builtin_popcountll(used & ellipsis_labels));
  vc_label_set set = vc_set_of_labels(output);
  if (*text)
    vc_fail(c, VC_ERROR_ARGUMENT, "equation has more than one output");
  else if (set & ~used)
    vc_fail(c, VC_ERROR_ARGUMENT, "the output of equation has a label that no operand has");
  else if (__builtin_popcountll(set) != output.count)
    vc_fail(c, VC_ERROR_ARGUMENT, "the output of equation repeats a label");
  return output;
}

static int count_operands(const char *text) {
  int count = 1;
  for (; *text && strncmp(text, "->", 2) != 0; text++)
    count += *text == ',';
  return count;
}

bool vc_parse_equation(vc_ctx *c, const char *text, vc_tensors operands, vc_equation *equation) {
  if (count_operands(text) != operands.count)
    vc_fail(c, VC_ERROR_ARGUMENT, "equation is for %d operands, but there are %d",
            count_operands(text), operands.count);
  equation->operands = vc_scratch(c, operands.count, sizeof(vc_ints));
  if (!equation->operands)
    return false;
  for (int label = 0; label < VC_LABEL_COUNT; label++)
    equation->extents[label] = 1;
  vc_label_set used = 0;
  vc_label_set repeated = 0;
  for (int i = 0; i < operands.count; i++) {
    vc_ints labels = read_operand(c, &text, operands.items[i], i);
    if (vc_failed(c))
      return false;
    merge_extents(c, labels, vc_shape(operands.items[i]), equation->extents);
    for (int axis = 0; axis < labels.count; axis++) {
      repeated |= used & vc_label_bit(labels.items[axis]);
      used |= vc_label_bit(labels.items[axis]);
    }
    equation->operands[i] = labels;
    text += *text == ',';
  }
  equation->output = *text ? read_output(c, text + 2, used) : implicit_output(c, used, repeated);
  return !vc_failed(c);
}
