#include "base/date.h"

#include "base/common.h"
#include "support/testing.h"

static void a_date_is_spelled_as_it_was_read(void **state) {
  static const char *const dates[] = {"0001-01-01", "2000-02-29", "2028-02-29", "9999-12-31"};
  vc_date previous = 0;
  for (int i = 0; i < VC_LENGTH(dates); i++) {
    vc_date date;
    assert_true(vc_parse_date(dates[i], &date));
    assert_string_equal(vc_spell_date(date).text, dates[i]);
    assert_true(previous < date && date < VC_NEVER);
    previous = date;
  }
}

static void only_real_days_in_the_one_form_are_taken(void **state) {
  static const char *const wrong[] = {"",           "2027-3-1",    "2027-02-29", "1900-02-29",
                                      "2027-04-31", "2027-13-01",  "2027-00-10", "0000-01-01",
                                      "2027/03/01", "2027-03-011", "2027-03"};
  vc_date date;
  for (int i = 0; i < VC_LENGTH(wrong); i++)
    assert_false(vc_parse_date(wrong[i], &date));
  assert_false(vc_parse_date("9223372036854775807-01-01", &date));
}

static void today_is_a_real_day(void **state) {
  vc_date date;
  assert_true(vc_parse_date(vc_spell_date(vc_today()).text, &date));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_date_is_spelled_as_it_was_read),
      cmocka_unit_test(only_real_days_in_the_one_form_are_taken),
      cmocka_unit_test(today_is_a_real_day),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
