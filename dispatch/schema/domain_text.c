#include "dispatch/schema/domain_text.h"

#include <inttypes.h>
#include <math.h>

#include "base/common.h"

/* In the order of their bits. */
static const char *const words[] = {"positive",  "nonzero",   "range", "index", "distinct",
                                    "sorted",    "symmetric", "lower", "upper", "positive_definite",
                                    "invertible"};

static bool read_extent(vc_scanner *scanner, vc_domain *domain) {
  if (!vc_scan_require(scanner, "("))
    return false;
  const char *start = scanner->at;
  if (!vc_scan_integer(scanner, &domain->extent))
    return false;
  return domain->extent >= 0 ? vc_scan_require(scanner, ")")
                             : vc_scan_fail(scanner, start, "an extent cannot be negative");
}

static bool read_bounds(vc_scanner *scanner, vc_arena *arena, vc_domain *domain) {
  static const vc_parameter bound = {.name = "range", .type = VC_PARAMETER_REAL};
  const char *start = scanner->at;
  vc_value low;
  vc_value high;
  if (!vc_scan_require(scanner, "(") || !vc_scan_value(scanner, &bound, arena, &low) ||
      !vc_scan_require(scanner, ",") || !vc_scan_value(scanner, &bound, arena, &high))
    return false;
  domain->low = low.real;
  domain->high = high.real;
  if (!(low.real <= high.real) || !isfinite(high.real - low.real))
    return vc_scan_fail(scanner, start,
                        "a range runs from a finite bound to one that is not lower");
  return vc_scan_require(scanner, ")");
}

bool vc_scan_domain(vc_scanner *scanner, vc_arena *arena, vc_domain *domain) {
  for (vc_substring word; (word = vc_scan_word(scanner)).length > 0;) {
    int i = 0;
    while (i < VC_LENGTH(words) && !vc_substring_is(word, words[i]))
      i++;
    if (i == VC_LENGTH(words))
      return vc_scan_fail(scanner, word.start, "'%.*s' is no domain; there are %s", word.length,
                          word.start, vc_spell_list(words, VC_LENGTH(words)).text);
    unsigned bit = 1U << i;
    domain->words |= bit;
    if ((bit == VC_DOMAIN_INDEX && !read_extent(scanner, domain)) ||
        (bit == VC_DOMAIN_RANGE && !read_bounds(scanner, arena, domain)))
      return false;
  }
  return true;
}

vc_phrase vc_spell_domain(const vc_domain *domain) {
  vc_phrase phrase;
  vc_writer writer = VC_WRITER(phrase.text);
  for (int i = 0; i < VC_LENGTH(words); i++) {
    unsigned bit = domain->words & 1U << i;
    if (bit)
      vc_put(&writer, " %s", words[i]);
    if (bit == VC_DOMAIN_INDEX)
      vc_put(&writer, "(%" PRId64 ")", domain->extent);
    if (bit == VC_DOMAIN_RANGE)
      vc_put(&writer, "(%s, %s)", vc_spell_value(vc_real(domain->low)).text,
             vc_spell_value(vc_real(domain->high)).text);
  }
  return phrase;
}
