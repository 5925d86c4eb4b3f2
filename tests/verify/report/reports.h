/* What the tests of both reports need. */
#ifndef VC_TESTS_REPORTS_H
#define VC_TESTS_REPORTS_H

#include <string.h>

#include "support/command.h"
#include "support/folder.h"

#define VERIFY_QUICKLY(...)                                                                        \
  run_vmapcheck("verify", "--profile", "quick", "--plugin", TEST_PLUGIN("markup"), __VA_ARGS__)

/* The message of markup::shouts, as text in XML or HTML. */
#define ESCAPED_MESSAGE                                                                            \
  "&lt;script&gt;&quot;&amp;amp;]]&gt;%s \\x1b[2J \\xc2\\x9b \\xff \\xed\\xa0\\x80 "               \
  "\\xef\\xbf\\xbf \\xe2\\x80\\xae\\x0agröße \xf0\x9f\x99\x82 \\xe2\\x82"

#define HOSTILE_PATH "<i>&\"\x1b\xff.vc"
#define ESCAPED_PATH "&lt;i&gt;&amp;&quot;\\x1b\\xff.vc"

/* One entry that is used, one that is stale, one that skips and one that has expired. */
#define EXPECTATIONS                                                                               \
  "xfail('shouts', reason='<b>loud'),\nxfail('neg'),\nskip('exp'),\n"                              \
  "xfail('abs', until='2020-01-01'),\n"

static inline void put_text(const char *path, const char *text) {
  put_file(path, text, strlen(text));
}

/* It lasts until the next call. */
static inline const char *text_of(const char *path) {
  static char text[1 << 18];
  get_file(path, text, sizeof text);
  return text;
}

static inline void put_hostile_program(void) {
  put_text(HOSTILE_PATH, "func f(%x: f32[3]) -> f32[3] {\n  %y = neg(%x)\n  return %y\n}\n");
}

#endif
