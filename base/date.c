#include "base/date.h"

#include <time.h>

#include "base/scanner.h"

static int days_in(int64_t year, int64_t month) {
  static const int days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  bool is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
  return days[month - 1] + (month == 2 && is_leap);
}

bool vc_make_date(int64_t year, int64_t month, int64_t day, vc_date *date) {
  if (year < 1 || year > 9999 || month < 1 || month > 12 || day < 1 || day > days_in(year, month))
    return false;
  *date = (vc_date)(year * 10000 + month * 100 + day);
  return true;
}

bool vc_parse_date(const char *text, vc_date *date) {
  int digits = 0;
  for (const char *form = "YYYY-MM-DD"; *form; form++, text++) {
    if (*form == '-' ? *text != '-' : !vc_is_digit(*text))
      return false;
    if (*form != '-')
      digits = digits * 10 + (*text - '0');
  }
  return !*text && vc_make_date(digits / 10000, digits / 100 % 100, digits % 100, date);
}

vc_spelling vc_spell_date(vc_date date) {
  vc_spelling spelling;
  vc_writer writer = VC_WRITER(spelling.text);
  vc_put(&writer, "%04d-%02d-%02d", date / 10000, date / 100 % 100, date % 100);
  return spelling;
}

vc_date vc_today(void) {
  time_t now = time(NULL);
  struct tm local = {0};
  localtime_r(&now, &local);
  return (local.tm_year + 1900) * 10000 + (local.tm_mon + 1) * 100 + local.tm_mday;
}
