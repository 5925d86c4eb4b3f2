#include <string.h>
#include <unistd.h>

#include "support/command.h"
#include "support/folder.h"

static void save(const char *path, vc_dtype dtype, vc_ints shape, values row_major) {
  vc_ctx *c = vc_ctx_create();
  vc_save_npy(c, path, tensor_of(c, dtype, shape, row_major));
  assert_false(vc_failed(c));
  vc_ctx_destroy(c);
}

static void assert_file(const char *path, vc_ints shape, values expected) {
  vc_ctx *c = vc_ctx_create();
  assert_tensor(c, vc_load_npy(c, path), VC_F32, shape, expected);
  vc_ctx_destroy(c);
}

static void put_inputs(void) {
  static const char program[] = "func main(%x: f32[2], %w: f32[2]) {\n"
                                "  %difference = sub(%x, %w)\n"
                                "  %total = sum(%w)\n"
                                "  return %difference, %total\n"
                                "}\n"
                                "func pick(%x: f32[2], %i: i64[1]) {\n"
                                "  %y = gather(%x, dim=0, index=%i)\n"
                                "  return %y\n"
                                "}\n";
  put_file("f.vc", program, strlen(program));
  save("x.npy", VC_F32, VC_INTS(2), VALUES(5, 7));
  save("w.npy", VC_F32, VC_INTS(2), VALUES(1, 2));
  save("rows.npy", VC_F32, VC_INTS(3, 2), VALUES(10, 20, 30, 40, 50, 60));
  save("columns.npy", VC_F32, VC_INTS(2, 3), VALUES(10, 30, 50, 20, 40, 60));
}

static void each_result_goes_to_a_file_that_is_listed(void **state) {
  put_inputs();
  command *run = run_vmapcheck("run", "f.vc", "x.npy", "w.npy");
  assert_status(run, 0);
  assert_string_equal(run->out, "result0.npy: f32[2]\nresult1.npy: f32[]\n");
  assert_file("result0.npy", VC_INTS(2), VALUES(4, 5));
  assert_file("result1.npy", VC_NO_INTS, VALUES(3));
}

static void an_input_without_a_name_takes_the_first_free_parameter(void **state) {
  put_inputs();
  assert_status(run_vmapcheck("run", "f.vc:main", "x.npy", "x=w.npy"), 0);
  assert_file("result0.npy", VC_INTS(2), VALUES(-4, -5));
}

static void in_dims_batch_the_function(void **state) {
  put_inputs();
  command *run = run_vmapcheck("run", "f.vc", "rows.npy", "w.npy", "--in-dims", "0,None", "-o",
                               "a.npy", "--output", "b.npy", "--json");
  assert_status(run, 0);
  assert_string_equal(json_text_at(run, "results.1.path"), "b.npy");
  assert_string_equal(json_text_at(run, "results.1.dtype"), "f32");
  assert_int_equal(json_int_at(run, "results.1.shape.0"), 3);
  assert_file("a.npy", VC_INTS(3, 2), VALUES(9, 18, 29, 38, 49, 58));
  assert_file("b.npy", VC_INTS(3), VALUES(3, 3, 3));
}

static void a_prepared_function_runs_in_tiles(void **state) {
  put_inputs();
  assert_status(run_vmapcheck("run", "f.vc", "columns.npy", "w.npy", "--in-dims", "1,None",
                              "--out-dims", "0,None", "--chunk-size", "2", "--prepared"),
                0);
  assert_file("result0.npy", VC_INTS(3, 2), VALUES(9, 18, 29, 38, 49, 58));
  assert_file("result1.npy", VC_NO_INTS, VALUES(3));
}

static void the_batch_may_lie_anywhere_and_run_in_chunks(void **state) {
  put_inputs();
  assert_status(run_vmapcheck("run", "f.vc", "columns.npy", "w.npy", "--in-dims", "(-1, None)",
                              "--out-dims", "1,None", "--chunk-size", "2"),
                0);
  assert_file("result0.npy", VC_INTS(2, 3), VALUES(9, 29, 49, 18, 38, 58));
  assert_file("result1.npy", VC_NO_INTS, VALUES(3));
}

static void an_input_is_replaced_only_on_request(void **state) {
  put_inputs();
  assert_int_equal(rename("x.npy", "result0.npy"), 0);
  command *run = run_vmapcheck("run", "f.vc", "./result0.npy", "w.npy");
  assert_status(run, 2);
  assert_contains(run->err, "result 0 and the input for %x name the same file, result0.npy");
  assert_file("result0.npy", VC_INTS(2), VALUES(5, 7));
  assert_status(run_vmapcheck("run", "f.vc", "result0.npy", "w.npy", "--output-dir", "out"), 0);
  assert_status(
      run_vmapcheck("run", "f.vc", "result0.npy", "w.npy", "-o", "result0.npy", "-o", "total.npy"),
      0);
  assert_file("result0.npy", VC_INTS(2), VALUES(4, 5));
  assert_file("out/result0.npy", VC_INTS(2), VALUES(4, 5));
}

static void a_mistake_is_explained_and_nothing_is_written(void **state) {
  static const struct {
    const char *words[4];
    const char *message;
  } cases[] = {
      {{"x.npy"}, "no input for %w; the function is main(%x: f32[2], %w: f32[2])"},
      {{"x.npy", "w.npy", "w.npy"}, "3 inputs for 2 parameters"},
      {{"x=x.npy", "x=w.npy"}, "%x is given twice"},
      {{"x.npy", "y=w.npy"}, "no parameter is called 'y'"},
      {{"x.npy", "absent.npy"}, "(the input for %w)"},
      {{"x.npy", "wide.npy"}, "%w needs f32[2]; in NumPy, save it with .astype('float32')"},
      {{"columns.npy", "w.npy"}, "%x needs f32[2]; if its axis 1 is the batch, give it 1 in"},
      {{"rows.npy", "w.npy", "--in-dims=0"}, "%w needs f32[N, 2] for N lanes at in-dim 0; if all"},
      {{"rows.npy", "one.npy", "--in-dims=0"}, "3 for %x (rows.npy), but 1 for %w (one.npy)"},
      {{"--in-dims=0,0,0"}, "--in-dims has 3 items, but `main` has 2 parameters"},
      {{"--in-dims=0,2"}, "the batch axis of %w: f32[2] can be from -2 to 1, not 2"},
      {{"--in-dims=0,"}, "--in-dims takes axes or None"},
      {{"--in-dims=0#,None"}, "--in-dims takes axes or None"},
      {{"--in-dims=0=0"}, "has no parameter %0"},
      {{"--in-dims=None"}, "nothing is batched"},
      {{"--in-dims=0", "--out-dims=1"}, "result 1: f32[] can be from -1 to 0, not 1"},
      {{"--out-dims=0"}, "need --in-dims"},
      {{"x.npy", "w.npy", "-oresult0.npy"}, "2 results, but --output is given 1 time"},
      {{"x.npy", "w.npy", "-oresult0.npy", "-oresult0.npy"}, "result 1 and result 0 name the same"},
      {{"-o"}, "--output needs a value"},
  };
  put_inputs();
  save("wide.npy", VC_F64, VC_INTS(2), VALUES(1, 2));
  save("one.npy", VC_F32, VC_INTS(1, 2), VALUES(1, 2));
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    const char *const *words = cases[i].words;
    command *run = run_vmapcheck("run", "f.vc", words[0], words[1], words[2], words[3]);
    assert_status(run, 2);
    assert_contains(run->err, cases[i].message);
    assert_int_not_equal(access("result0.npy", F_OK), 0);
  }
}

static void a_data_error_names_the_line_and_the_lane(void **state) {
  put_inputs();
  save("i.npy", VC_I64, VC_INTS(3, 1), VALUES(0, 1, 2));
  command *run = run_vmapcheck("run", "f.vc", "--function", "pick", "rows.npy", "i.npy",
                               "--in-dims", "0", "--chunk-size", "2");
  assert_status(run, 2);
  assert_contains(run->err, "in lane 2, at f.vc:7");
}

static void without_the_fallback_a_missing_rule_is_a_finding(void **state) {
  static const char program[] = "func f(%x: f32[2]) {\n"
                                "  %y = status::fallback(%x)\n"
                                "  return %y\n"
                                "}\n";
  put_inputs();
  put_file("g.vc", program, strlen(program));
  command *run = run_vmapcheck("run", "g.vc", "rows.npy", "--in-dims=0", "--json", "--plugin",
                               TEST_PLUGIN("statuses"));
  assert_int_equal(json_int_at(run, "fallback_uses"), 1);
  run = run_vmapcheck("run", "g.vc", "rows.npy", "--in-dims=0", "--no-fallback", "--plugin",
                      TEST_PLUGIN("statuses"));
  assert_status(run, 1);
  assert_contains(run->err, "the fallback is off, at g.vc:2");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      folder_test(each_result_goes_to_a_file_that_is_listed),
      folder_test(an_input_without_a_name_takes_the_first_free_parameter),
      folder_test(in_dims_batch_the_function),
      folder_test(a_prepared_function_runs_in_tiles),
      folder_test(the_batch_may_lie_anywhere_and_run_in_chunks),
      folder_test(an_input_is_replaced_only_on_request),
      folder_test(a_mistake_is_explained_and_nothing_is_written),
      folder_test(a_data_error_names_the_line_and_the_lane),
      folder_test(without_the_fallback_a_missing_rule_is_a_finding),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
