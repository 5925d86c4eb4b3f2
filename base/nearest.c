#include "base/nearest.h"

#include <string.h>

#include "base/common.h"

/* Names are compared by this many characters at most. */
enum { LONGEST = 64 };

/* A name that holds the wanted one, or is held by it, ranks after those that are one edit away and
 * before those that are two. Shorter parts than this occur by chance. */
enum { EDIT_COST = 2 * LONGEST, SHORTEST_PART = 3 };

static vc_spelling fold_case(const char *name) {
  vc_spelling folded = {""};
  for (int i = 0; name[i] && i < LONGEST; i++)
    folded.text[i] = (char)(name[i] >= 'A' && name[i] <= 'Z' ? name[i] - 'A' + 'a' : name[i]);
  return folded;
}

static int count_edits(const char *a, const char *b) {
  uint8_t edits[LONGEST + 1][LONGEST + 1]; /* between the first i of a and the first j of b */
  for (int i = 0; i <= LONGEST; i++)
    edits[i][0] = edits[0][i] = (uint8_t)i;
  for (int i = 1; a[i - 1]; i++)
    for (int j = 1; b[j - 1]; j++) {
      int64_t least = vc_smaller(edits[i - 1][j], edits[i][j - 1]) + 1;
      least = vc_smaller(least, edits[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        least = vc_smaller(least, edits[i - 2][j - 2] + 1);
      edits[i][j] = (uint8_t)least;
    }
  return edits[strlen(a)][strlen(b)];
}

int vc_edits_between(const char *a, const char *b) {
  return count_edits(fold_case(a).text, fold_case(b).text);
}

static bool holds(const char *whole, const char *part) {
  return strlen(part) >= SHORTEST_PART && strstr(whole, part);
}

static int distance_between(const char *a, const char *b) {
  int edits = count_edits(a, b);
  return edits > 1 && (holds(a, b) || holds(b, a)) ? EDIT_COST + edits : edits * EDIT_COST;
}

void vc_nearest_offer(vc_nearest *nearest, const char *spelling, const char *name) {
  int distance = distance_between(fold_case(nearest->wanted).text, fold_case(spelling).text);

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

vc_phrase vc_spell_nearest(const vc_nearest *nearest) {
  return vc_spell("%s%s", nearest->count ? "; nearest: " : "",
                  vc_spell_list(nearest->names, nearest->count).text);
}
