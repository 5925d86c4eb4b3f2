#include "base/common.h"
#include "dispatch/schema/parsing.h"
#include "dispatch/schema/print.h"

static const char *reprint(void **state, const char *text) {
  vc_schema schema = parse(state, text);
  return vc_schema_print(&schema, text, *state);
}

static void printing_gives_one_spelling_that_reads_back(void **state) {
  static const char *const cases[][2] = {
      {" a :: b . c(t x,*,int [ 2 ] ? y = [ 1,2 ],...)->(t)",
       "a::b.c(t x, *, int[2]? y=[1, 2], ...) -> t"},
      {"f(Dict(str,t)(a|b!->*) x,t($0! -> ) y)->((t,t)[])",
       "f(Dict(str, t)(a|b! -> *) x, t! y) -> ((t, t)[])"},
      {"f(str x='\"\n\\0\xC3')->(...)", "f(str x=\"\\\"\\n\\000\\303\") -> ..."},
  };
  for (int i = 0; i < VC_LENGTH(cases); i++) {
    assert_string_equal(reprint(state, cases[i][0]), cases[i][1]);
    assert_string_equal(reprint(state, cases[i][1]), cases[i][1]);
  }
}

static void each_form_that_pytorch_writes_parses_and_prints_as_it_came(void **state) {
  static const char *const lines[] = {
      "lib::blur(Tensor self, SymInt[2] size, float sigma=0.5, str mode=\"same\") -> Tensor",
      "lib::blur.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)",
      "lib::peak.dim(Tensor self, int[1]? dim=None) -> (Tensor values, Tensor indices)",
      "lib::pieces(Tensor(a -> *) self, int[] at=[0, -1]) -> Tensor(a)[]",
      "lib::fill_(Tensor(a!)[] self, Tensor?[] masks, Scalar value=1, bool all=True) -> ()",
      "lib::noise(SymInt[] size, *, Generator? generator, Device? device=None) -> Tensor",
      "lib::pairs.str(Dict(str, t) self) -> ((str, t)[])",
      "lib::__ior__.list(t[](a!) self, t(b -> *) item) -> t[](a!)",
      "lib::later(Future(t) self, Union(int, str) key) -> t",
      "lib::log(str format, ...) -> ...",
      "push(__torch__.torch.classes.lib.Queue _0, Tensor _1) -> NoneType _0",
  };
  for (int i = 0; i < VC_LENGTH(lines); i++)
    assert_string_equal(reprint(state, lines[i]), lines[i]);
}

static void schemas_of_pytorch_print_as_they_came(void **state) {
  FILE *file = open_or_skip(SHARED_SCHEMAS "torch-2.6.0.txt");
  int count = 0;
  for (char line[4096]; file && fgets(line, sizeof line, file); count++) {
    line[strcspn(line, "\n")] = '\0';
    assert_string_equal(reprint(state, line), line);
  }
  assert_true(count > 4000 && fclose(file) == 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      arena_test(printing_gives_one_spelling_that_reads_back),
      arena_test(each_form_that_pytorch_writes_parses_and_prints_as_it_came),
      arena_test(schemas_of_pytorch_print_as_they_came),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
