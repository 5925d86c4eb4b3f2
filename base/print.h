/* An array's values as text. */
#ifndef VC_BASE_PRINT_H
#define VC_BASE_PRINT_H

#include "base/text.h"

/* With as many digits as tell the element from its neighbours in its dtype. */
void vc_put_element(vc_writer *writer, const vc_array *array, int64_t position);
/* [[1, 2], [3, 4]], with "..." after the first `most` elements. */
void vc_put_elements(vc_writer *writer, const vc_array *array, int64_t most);

#endif
