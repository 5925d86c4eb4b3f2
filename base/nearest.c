#include "base/nearest.h"

#include <string.h>

#include "base/common.h"

/* Names are compared by this many characters at most. */
enum { LONGEST = 64 };

/* A name that holds the wanted one, or is held by it, ranks after those that are one edit away and
 * before those that are two. Shorter parts than this occur by chance. */
enum { EDIT_COST = 2 * LONGEST, SHORTEST_PART = 3 };

typedef struct {
  char text[LONGEST + 1];
  int length;
} folded;

static folded fold_case(const char *name) {
  folded result = {{0}, 0};
  for (; *name && result.length < LONGEST; name++)
    result.text[result.length++] = (char)(*name >= 'A' && *name <= 'Z' ? *name - 'A' + 'a' : *name);
  return result;
}

/* An edit inserts, deletes or replaces a character, or swaps two neighbours. */
static int count_edits(const folded *a, const folded *b) {
  uint8_t edits[LONGEST + 1][LONGEST + 1]; /* between the first i of a and the first j of b */
  for (int i = 0; i <= LONGEST; i++)
    edits[i][0] = edits[0][i] = (uint8_t)i;
  for (int i = 1; i <= a->length; i++)
    for (int j = 1; j <= b->length; j++) {
      int64_t least = vc_smaller(edits[i - 1][j], edits[i][j - 1]) + 1;
      least = vc_smaller(least, edits[i - 1][j - 1] + (a->text[i - 1] != b->text[j - 1]));
      if (i > 1 && j > 1 && a->text[i - 1] == b->text[j - 2] && a->text[i - 2] == b->text[j - 1])
        least = vc_smaller(least, edits[i - 2][j - 2] + 1);
      edits[i][j] = (uint8_t)least;
    }
  return edits[a->length][b->length];
}

int vc_edits_between(const char *a, const char *b) {
  folded first = fold_case(a), second = fold_case(b);
  return count_edits(&first, &second);
}

static bool holds(const folded *whole, const folded *part) {
  return part->length >= SHORTEST_PART && strstr(whole->text, part->text);
}

static int distance_between(const char *wanted, const char *spelling) {
  folded a = fold_case(wanted);
  folded b = fold_case(spelling);
  int edits = count_edits(&a, &b);
  return edits > 1 && (holds(&a, &b) || holds(&b, &a)) ? EDIT_COST + edits : edits * EDIT_COST;
}

void vc_nearest_offer(vc_nearest *nearest, const char *spelling, const char *name) {
  int distance = distance_between(nearest->wanted, spelling);

  /* The place to take: the name's own, else a free one, else the farthest name's. */
  int place = 0;
  while (place < nearest->count && strcmp(nearest->names[place], name) != 0)
    place++;
  if (place == VC_NEAREST_COUNT)
    place--;
  if (place == nearest->count)
    nearest->count++;
  else if (distance >= nearest->distances[place])
    return;

  for (; place > 0 && nearest->distances[place - 1] > distance; place--) {
    nearest->names[place] = nearest->names[place - 1];
    nearest->distances[place] = nearest->distances[place - 1];
  }
  nearest->names[place] = name;
  nearest->distances[place] = distance;
}

void vc_put_nearest(vc_writer *writer, const vc_nearest *nearest) {
  for (int i = 0; i < nearest->count; i++)
    vc_put(writer, "%s%s", i == 0 ? "; nearest: " : ", ", nearest->names[i]);
}

vc_phrase vc_spell_nearest(const vc_nearest *nearest) {
  vc_phrase hint;
  vc_writer writer = VC_WRITER(hint.text);
  vc_put_nearest(&writer, nearest);
  return hint;
}
