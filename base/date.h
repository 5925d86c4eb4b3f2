/* Days of the Gregorian calendar. */
#ifndef VC_BASE_DATE_H
#define VC_BASE_DATE_H

#include "base/text.h"

/* The digits of YYYYMMDD, so dates compare as numbers. */
typedef int32_t vc_date;

/* Later than every day. */
enum { VC_NEVER = INT32_MAX };

/* False if there is no such day in the years 1 to 9999. */
bool vc_make_date(int64_t year, int64_t month, int64_t day, vc_date *date);
/* The same for YYYY-MM-DD. */
bool vc_parse_date(const char *text, vc_date *date);
vc_spelling vc_spell_date(vc_date date);

/* In the local time zone. */
vc_date vc_today(void);

#endif
