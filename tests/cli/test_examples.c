/* The examples do what their comments say. */
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "support/command.h"
#include "support/folder.h"

#define NEAREST (VC_BINARY_DIR "/examples/nearest")
#define CLIPPED_GRADIENTS (VC_BINARY_DIR "/examples/clipped_gradients")
#define PER_SAMPLE_GRADIENTS (VC_BINARY_DIR "/examples/per_sample_gradients")
#define CHECK_TINY (VC_BINARY_DIR "/examples/check_tiny")

static void verify_finds_the_wrong_rule_and_no_other(void **state) {
  command *run = run_vmapcheck("verify", "--plugin", DEMO_PLUGIN, "demo::*");
  assert_status(run, 1);
  assert_contains(run->out, "FAIL demo::center: lanes affect each other");
  assert_contains(run->out, "in-dim 0");
  assert_contains(run->out, "lane 0");
  assert_null(strstr(run->out, "FAIL demo::diff"));
  assert_null(strstr(run->out, "FAIL demo::total"));
}

static void the_right_op_passes_every_suite(void **state) {
  command *run = run_vmapcheck("verify", "--plugin", DEMO_PLUGIN, "demo::diff", "--suite", "all",
                               "--profile", "quick");
  assert_status(run, 0);
  assert_contains(run->out, "vmapjvpall");
}

static void the_failure_replays(void **state) {
  command *run = run_vmapcheck("verify", "--plugin", DEMO_PLUGIN, "center", "--json");
  assert_string_equal(json_text_at(run, "failures.0.op"), "demo::center");
  run = run_vmapcheck("replay", "--plugin", DEMO_PLUGIN, json_text_at(run, "failures.0.id"));
  assert_status(run, 1);
  assert_contains(run->out, "FAIL demo::center");
}

static void coverage_finds_the_missing_rule(void **state) {
  command *run = run_vmapcheck("coverage", "--plugin", DEMO_PLUGIN, "demo::*", "--missing");
  assert_status(run, 1);
  assert_contains(run->out, "demo::total");
  assert_contains(run->out, "1 of 3 ops lacks a rule");
}

static void the_plugin_computes_what_it_says(void **state) {
  vc_ctx *c = vc_ctx_create();
  vc_load_plugin(c, DEMO_PLUGIN);
  vc_value x = vc_operand(tensor_of(c, VC_F64, VC_INTS(2, 3), VALUES(1, 2, 4, 8, 7, 2)));
  assert_tensor(c, vc_apply(c, vc_find_op(c, "diff"), &x, 1), VC_F64, VC_INTS(2, 2),
                VALUES(1, 2, -1, -5));
  assert_tensor(c, vc_apply(c, vc_find_op(c, "center"), &x, 1), VC_F64, VC_INTS(2, 3),
                VALUES(-3, -2, 0, 4, 3, -2));
  assert_tensor(c, vc_apply(c, vc_find_op(c, "total"), &x, 1), VC_F64, VC_NO_INTS, VALUES(24));
  vc_ctx_destroy(c);
}

static void save_inputs(void) {
  vc_ctx *c = vc_ctx_create();
  vc_save_npy(c, "points.npy", tensor_of(c, VC_F32, VC_INTS(4, 2), VALUES(9, 1, 1, 1, 2, 8, 6, 0)));
  vc_save_npy(c, "centers.npy", tensor_of(c, VC_F64, VC_INTS(3, 2), VALUES(0, 0, 10, 0, 0, 10)));
  assert_false(vc_failed(c));
  vc_ctx_destroy(c);
}

static void the_program_labels_each_point(void **state) {
  save_inputs();
  assert_status(run_program(NEAREST, "points.npy", "centers.npy", "labels.npy"), 0);
  vc_ctx *c = vc_ctx_create();
  assert_tensor(c, vc_load_npy(c, "labels.npy"), VC_I64, VC_INTS(4), VALUES(1, 0, 2, 1));
  vc_ctx_destroy(c);
}

static void the_program_reports_a_cut_off_file_and_writes_nothing(void **state) {
  save_inputs();
  assert_int_equal(truncate("points.npy", 140), 0);
  command *run = run_program(NEAREST, "points.npy", "centers.npy", "labels.npy");
  assert_status(run, 2);
  assert_contains(run->err, "points.npy");
  assert_int_not_equal(access("labels.npy", F_OK), 0);
}

enum { SAMPLES = 6, FEATURES = 4, HIDDEN = 3, TARGETS = 2 };

typedef struct {
  double w1[FEATURES][HIDDEN], w2[HIDDEN][TARGETS];
} weights;

/* Backpropagation for one sample, written out. It gives the gradient's norm. */
static double backpropagate(const weights *w, const double *x, const double *y, weights *gradient) {
  double hidden[HIDDEN] = {0}, error[TARGETS] = {0}, squares = 0;
  for (int h = 0; h < HIDDEN; h++) {
    for (int f = 0; f < FEATURES; f++)
      hidden[h] += x[f] * w->w1[f][h];
    hidden[h] = tanh(hidden[h]);
    for (int t = 0; t < TARGETS; t++)
      error[t] += hidden[h] * w->w2[h][t];
  }
  for (int h = 0; h < HIDDEN; h++) {
    double back = 0;
    for (int t = 0; t < TARGETS; t++) {
      gradient->w2[h][t] = 2 * (error[t] - y[t]) * hidden[h];
      squares += pow(gradient->w2[h][t], 2);
      back += 2 * (error[t] - y[t]) * w->w2[h][t] * (1 - hidden[h] * hidden[h]);
    }
    for (int f = 0; f < FEATURES; f++) {
      gradient->w1[f][h] = x[f] * back;
      squares += pow(gradient->w1[f][h], 2);
    }
  }
  return sqrt(squares);
}

static void save_random(vc_ctx *c, const char *path, int64_t rows, int64_t columns, void *copy) {
  vc_tensor *matrix =
      random_tensor(c, VC_F64, VC_INTS(rows, columns), (uint64_t)(rows + 9 * columns));
  vc_save_npy(c, path, matrix);
  memcpy(copy, vc_array_of(c, matrix)->data, (size_t)(rows * columns) * sizeof(double));
}

static void clipped_gradients_are_those_of_a_loop(void **state) {
  vc_ctx *c = vc_ctx_create();
  weights w, gradient, mean = {0};
  double x[SAMPLES][FEATURES], y[SAMPLES][TARGETS];
  save_random(c, "w1.npy", FEATURES, HIDDEN, w.w1);
  save_random(c, "w2.npy", HIDDEN, TARGETS, w.w2);
  save_random(c, "x.npy", SAMPLES, FEATURES, x);
  save_random(c, "y.npy", SAMPLES, TARGETS, y);
  int clipped = 0;
  for (int i = 0; i < SAMPLES; i++) {
    double scale = fmin(1, 12 / backpropagate(&w, x[i], y[i], &gradient));
    clipped += scale < 1;
    for (int h = 0; h < HIDDEN; h++) {
      for (int f = 0; f < FEATURES; f++)
        mean.w1[f][h] += scale * gradient.w1[f][h] / SAMPLES;
      for (int t = 0; t < TARGETS; t++)
        mean.w2[h][t] += scale * gradient.w2[h][t] / SAMPLES;
    }
  }
  assert_in_range(clipped, 1, SAMPLES - 1);
  assert_status(run_program(CLIPPED_GRADIENTS, "12", "w1.npy", "w2.npy", "x.npy", "y.npy", "g1.npy",
                            "g2.npy"),
                0);
  assert_close(c, vc_load_npy(c, "g1.npy"),
               vc_from_values(c, VC_F64, VC_INTS(FEATURES, HIDDEN), mean.w1), 64);
  assert_close(c, vc_load_npy(c, "g2.npy"),
               vc_from_values(c, VC_F64, VC_INTS(HIDDEN, TARGETS), mean.w2), 64);
  vc_ctx_destroy(c);
}

static void per_sample_gradients_are_those_of_a_loop(void **state) {
  command *run = run_program(PER_SAMPLE_GRADIENTS);
  assert_status(run, 0);
  assert_contains(run->out, "vmap differs from the loop by at most");
  assert_contains(run->out, "the prepared function differs from the loop by at most");
}

static void a_program_finds_the_wrong_rule_of_another_library(void **state) {
  command *run = run_program(CHECK_TINY, "*sum");
  assert_status(run, 1);
  assert_contains(run->out, "FAIL tiny::cumsum");
  assert_contains(run->out, "negative");
  assert_null(strstr(run->out, "FAIL tiny::sum"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      folder_test(verify_finds_the_wrong_rule_and_no_other),
      folder_test(the_right_op_passes_every_suite),
      folder_test(the_failure_replays),
      folder_test(coverage_finds_the_missing_rule),
      folder_test(the_plugin_computes_what_it_says),
      folder_test(the_program_labels_each_point),
      folder_test(the_program_reports_a_cut_off_file_and_writes_nothing),
      folder_test(clipped_gradients_are_those_of_a_loop),
      folder_test(per_sample_gradients_are_those_of_a_loop),
      folder_test(a_program_finds_the_wrong_rule_of_another_library),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
