#include "verify/report/markup.h"

#include <string.h>

void vc_markup(FILE *stream, const char *format, ...) {
  vc_terminal text = vc_markup_terminal(stream);
  va_list values;
  va_start(values, format);
  for (const char *field; (field = strchr(format, '%')); format++) {
    fwrite(format, 1, (size_t)(field - format), stream);
    format = field + strcspn(field, "sdf");
    if (*format == 's')
      vc_show(&text, VC_PLAIN, "%s", va_arg(values, const char *));
    else if (*format == 'd')
      fprintf(stream, "%d", va_arg(values, int));
    else
      fprintf(stream, "%.*f", format[-1] - '0', va_arg(values, double));
  }
  va_end(values);
  fputs(format, stream);
}
