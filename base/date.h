/* Days of the Gregorian calendar. */
#ifndef VC_BASE_DATE_H
#define VC_BASE_DATE_H

#include "base/text.h"

/* The digits of YYYYMMDD, so dates compare as numbers. */
typedef int32_t vc_date;

/* Later than every day. */
enum { VC_NEVER = INT32_MAX };

/* False unless it is a day of the years 1 to 9999, as YYYY-MM-DD. */
bool vc_parse_date(const char *text, vc_date *date);
vc_phrase vc_spell_date(vc_date date);
/* It stops at the end of 9999. */
vc_date vc_days_after(vc_date date, int days);

/* In the local time zone. */
vc_date vc_today(void);

#endif
