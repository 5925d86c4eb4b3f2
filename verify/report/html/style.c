/* The page's stylesheet, as it is or confined to one element of another page. */
#include <string.h>

#include "verify/report/html/parts.h"

static const unsigned char style[] = {
#include "html_style.inc"
};

/* What is said of the whole page is said of the element. */
static void write_selector(FILE *page, const char *scope, const char *start, const char *end) {
  start += strspn(start, " \n");
  bool is_whole =
      strncmp(start, ":root", strlen(":root")) == 0 || strncmp(start, "body", strlen("body")) == 0;
  fprintf(page, "%s %.*s", scope, is_whole ? 0 : (int)(end - start), start);
}

/* style.css has comments only between rules, and no comma within a selector. */
static void write_scoped(FILE *page, const char *scope) {
  const char *end = (const char *)style + sizeof style;
  for (const char *at = (const char *)style, *next; at < end; at = next) {
    const char *brace = memchr(at, '{', (size_t)(end - at));
    if (*at == ' ' || *at == '\n' || *at == '}' || !brace) {
      next = at + 1;
    } else if (*at == '/') {
      next = (const char *)memmem(at, (size_t)(end - at), "*/", 2) + 2;
      continue;
    } else if (*at == '@') {
      next = brace + 1;
    } else {
      for (const char *comma; (comma = memchr(at, ',', (size_t)(brace - at))); at = comma + 1) {
        write_selector(page, scope, at, comma);
        fputs(", ", page);
      }
      write_selector(page, scope, at, brace);
      at = brace;
      next = (const char *)memchr(at, '}', (size_t)(end - at)) + 1;
    }
    fwrite(at, 1, (size_t)(next - at), page);
  }
}

void vc_html_style(FILE *page, const char *scope) {
  fputs("<style>\n", page);
  if (scope)
    write_scoped(page, scope);
  else
    fwrite(style, 1, sizeof style, page);
  fputs("</style>\n", page);
}
