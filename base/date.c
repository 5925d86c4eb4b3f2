#include "base/date.h"

#include <string.h>
#include <time.h>

#include "base/common.h"

static vc_date date_of(const struct tm *day) {
  return (day->tm_year + 1900) * 10000 + (day->tm_mon + 1) * 100 + day->tm_mday;
}

vc_date vc_days_after(vc_date date, int days) {
  struct tm day = {
      .tm_year = date / 10000 - 1900, .tm_mon = date / 100 % 100 - 1, .tm_mday = date % 100 + days};
  timegm(&day);
  return (vc_date)vc_smaller(date_of(&day), 99991231);
}

/* A day that its month lacks would be carried into the next one. */
bool vc_parse_date(const char *text, vc_date *date) {
  struct tm day = {0};
  if (!strptime(text, "%Y-%m-%d", &day) || day.tm_year + 1900 < 1)
    return false;
  timegm(&day);
  *date = date_of(&day);
  return strcmp(vc_spell_date(*date).text, text) == 0;
}

vc_phrase vc_spell_date(vc_date date) {
  return vc_spell("%04d-%02d-%02d", date / 10000, date / 100 % 100, date % 100);
}

vc_date vc_today(void) { return date_of(localtime_r(&(time_t){time(NULL)}, &(struct tm){0})); }
