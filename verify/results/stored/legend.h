/* Traits by name, so that no file depends on their bits. */
#ifndef VC_VERIFY_RESULTS_STORED_LEGEND_H
#define VC_VERIFY_RESULTS_STORED_LEGEND_H

#include "verify/case/traits.h"
#include "verify/results/stored/fields.h"

enum { VC_LONGEST_LEGEND = 1024 };

/* The traits that a file's tables go by. */
typedef struct {
  int count;
  int16_t bits[VC_LONGEST_LEGEND]; /* -1 for a trait that is not known here */
} vc_legend;

/* The one that files are written with. */
vc_legend vc_own_legend(void);
json_t *vc_legend_json(const vc_legend *legend);
void vc_read_legend(vc_reading *reading, const json_t *object, const char *key, vc_legend *legend);

/* A set as the list of its names, and back. Names that are not known are passed over. */
json_t *vc_trait_names(const vc_traits *traits);
vc_traits vc_traits_at(vc_reading *reading, const json_t *object, const char *key);

#endif
