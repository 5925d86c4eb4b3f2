/* Each allocation of a typical run fails in turn, in a child process: once by itself, and once with
 * all later ones. A long run gets a sample of them, unless VC_EVERY_ALLOCATION is set.
 * An argument is a pattern for the tests to run. */
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "allocator.h"
#include "base/common.h"
#include "support/command.h"
#include "support/folder.h"
#include "typical_use.h"

/* The linker's --wrap gives these names to the command's main function and to ours. */
int __real_main(int argc, char **argv); /* NOLINT(bugprone-reserved-identifier) */
int __wrap_main(int argc, char **argv); /* NOLINT(bugprone-reserved-identifier) */

#define KEPT(name) (VC_SOURCE_DIR "/tests/compatibility/1.0/" name)

enum { CANNOT_RUN = 2, LEAKED = 99, PATIENCE_SECONDS = 60, FILE_BYTES = 1 << 20 };
enum { SAMPLE_SIZE = SANITIZED ? 6 : 16 };

/* Gives an exit status, as the command does. */
typedef int run_fn(const char *const *words);

/* The standard output, and the files that any of the runs writes. */
static const char *const outputs[] = {"out",         "results.jsonl", "junit.xml",
                                      "report.html", "result.npy",    "answer.npy"};
static const char old_contents[] = "from an earlier run\n";

typedef struct {
  int status; /* 128 and more for a signal */
  int64_t allocations;
  char complaint[4096];
  uint64_t digests[VC_LENGTH(outputs)];
} ending;

/* Leaves out the digits, since times and dates differ from run to run. */
static uint64_t digest_of(const char *text, size_t length) {
  uint64_t digest = 0;
  for (size_t i = 0; i < length; i++)
    if (!strchr("0123456789.e-", text[i]))
      digest = digest * 1099511628211U + (unsigned char)text[i];
  return digest;
}

static uint64_t digest_of_file(const char *path) {
  char text[FILE_BYTES];
  return digest_of(text, get_file(path, text, sizeof text));
}

static void put_text(const char *path, const char *text) { put_file(path, text, strlen(text)); }

/* Each is removed first, since ext4 waits for the disk when a file is emptied and written again. */
static void renew_outputs(void) {
  unlink("out");
  unlink("err");
  for (int i = 1; i < VC_LENGTH(outputs); i++) {
    unlink(outputs[i]);
    put_text(outputs[i], old_contents);
  }
}

/* A command ends by exit(), so the blocks are counted from there. */
static void count_live_blocks(int status, void *unused) {
  fflush(stdout);
  _exit(live_block_count() == 0 ? status : LEAKED);
}

static void be_the_child(run_fn *run, const char *const *words, shortage *shared) {
  dup2(creat("out", 0666), STDOUT_FILENO);
  dup2(creat("err", 0666), STDERR_FILENO);
  signal(SIGSEGV, SIG_DFL); /* which cmocka has caught */
  alarm(PATIENCE_SECONDS);
  on_exit(count_live_blocks, NULL);
  begin_shortage(shared);
  exit(run(words));
}

static ending run_short(run_fn *run, const char *const *words, int64_t failing, bool stays_short) {
  shortage *shared =
      mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  assert_true(shared != MAP_FAILED);
  shared->failing = failing;
  shared->stays_short = stays_short;
  renew_outputs();
  fflush(NULL);
  pid_t child = fork();
  if (child == 0)
    be_the_child(run, words, shared);
  int status = 0;
  assert_int_equal(waitpid(child, &status, 0), child);
  ending end = {.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                .allocations = shared->made};
  munmap(shared, sizeof *shared);
  get_file("err", end.complaint, sizeof end.complaint);
  for (int i = 0; i < VC_LENGTH(outputs); i++)
    end.digests[i] = digest_of_file(outputs[i]);
  return end;
}

/* What is wrong with how a run ended, or NULL. */
static const char *fault_in(const ending *end, const ending *usual) {
  bool gave_up = end->status == CANNOT_RUN;
  if (end->status == LEAKED)
    return "a leak";
  if (!gave_up && end->status != usual->status)
    return "another status";
  if (gave_up && !strstr(end->complaint, "memory"))
    return "a message that does not name the cause";
  uint64_t untouched = digest_of(old_contents, strlen(old_contents));
  for (int i = gave_up ? 1 : 0; i < VC_LENGTH(outputs); i++)
    if (end->digests[i] != usual->digests[i] && !(gave_up && end->digests[i] == untouched))
      return outputs[i];
  glob_t temporaries = {0};
  int absence = glob(".vmapcheck-*", 0, NULL, &temporaries);
  globfree(&temporaries);
  return absence ? NULL : "a temporary file";
}

static void fail_each_allocation(run_fn *run, const char *const *words, int usual_status) {
  ending usual = run_short(run, words, 0, false);
  if (usual.status != usual_status)
    fail_msg("status %d with memory to spare: %s", usual.status, usual.complaint);
  assert_true(usual.allocations > 0);
  int64_t step = getenv("VC_EVERY_ALLOCATION") ? 1 : vc_divide_up(usual.allocations, SAMPLE_SIZE);
  int faults = 0;
  for (int64_t failing = usual.allocations; failing > 0; failing -= step)
    for (int stays_short = 0; stays_short <= 1; stays_short++) {
      ending end = run_short(run, words, failing, stays_short);
      const char *fault = fault_in(&end, &usual);
      faults += fault != NULL;
      if (fault)
        print_error("allocation %" PRId64 " of %" PRId64 "%s: %s; status %d: %s\n", failing,
                    usual.allocations, stays_short ? " and on" : "", fault, end.status,
                    end.complaint);
    }
  assert_int_equal(faults, 0);
}

static int run_library(const char *const *words) {
  vc_ctx *c = vc_ctx_create();
  if (!c) {
    fputs("no memory for a context", stderr);
    return CANNOT_RUN;
  }
  vc_set_threads(c, 2);
  double result = use_the_library(c, DEMO_PLUGIN, "result.npy");
  vc_error error = vc_take_error(c);
  vc_ctx_destroy(c);
  printf("%a\n", result);
  fputs(error.message, stderr);
  return error.kind == VC_ERROR_RESOURCE ? CANNOT_RUN : error.kind != VC_OK;
}

static int run_command(const char *const *words) {
  char *arguments[32] = {"vmapcheck"};
  int count = 1;
  for (; words[count - 1]; count++)
    arguments[count] = (char *)words[count - 1];
  return __real_main(count, arguments);
}

static void the_library_gives_an_error_or_its_usual_result(void **state) {
  fail_each_allocation(run_library, NULL, 0);
}

#define QUICKLY "--plugin", DEMO_PLUGIN, "--profile", "quick", "--jobs", "1"

static void verify_never_blames_a_right_rule(void **state) {
  fail_each_allocation(
      run_command, WORDS("verify", QUICKLY, "demo::diff", "--suite", "grad,vmap_exhaustive"), 0);
}

static void verify_writes_whole_reports_on_a_wrong_rule(void **state) {
  put_text("expected.txt", "xfail('demo::center', dtypes=['f64']),\n");
  fail_each_allocation(run_command,
                       WORDS("verify", QUICKLY, "demo::center", "--expect", "expected.txt",
                             "--results", "results.jsonl", "--junit", "junit.xml", "--html",
                             "report.html", "--no-plot"),
                       1);
}

static void merge_keeps_the_verdict(void **state) {
  fail_each_allocation(run_command, WORDS("merge", KEPT("results.jsonl"), "--json"), 1);
}

static void select_chooses_the_same_cases(void **state) {
  put_text("criteria.json", "{'center': {'selection': {'default': {'maximum': 3}}}}");
  fail_each_allocation(run_command,
                       WORDS("select", QUICKLY, "demo::center", "--config", "criteria.json"), 0);
}

static void suggest_gives_the_same_lines(void **state) {
  fail_each_allocation(run_command, WORDS("suggest", KEPT("results.jsonl")), 0);
}

static void schemas_check_finds_no_false_break(void **state) {
  fail_each_allocation(run_command,
                       WORDS("schemas", "check", "--plugin", TEST_PLUGIN("source_1_0"),
                             "--existing-schemas", KEPT("schemas.txt"), "--allow",
                             KEPT("allow.txt"), "--json"),
                       0);
}

static void run_writes_a_whole_file_or_none(void **state) {
  put_text("f.vc", "func f(%x: f32[4]) -> f32[4] {\n  %answer = tanh(%x)\n  return %answer\n}\n");
  vc_ctx *c = vc_ctx_create();
  vc_save_npy(c, "x.npy", counting_tensor(c, VC_F32, VC_INTS(3, 4)));
  vc_ctx_destroy(c);
  fail_each_allocation(run_command,
                       WORDS("run", "f.vc", "x.npy", "--in-dims", "0", "-o", "result.npy"), 0);
}

int __wrap_main(int argc, char **argv) {   /* NOLINT(bugprone-reserved-identifier) */
  setenv("OMP_WAIT_POLICY", "passive", 1); /* or the command would start this program again */
  setenv("OMP_TOOL", "disabled", 1);       /* or LLVM's OpenMP would load one, which keeps memory */
  cmocka_set_test_filter(argv[1]);
  const struct CMUnitTest tests[] = {
      folder_test(the_library_gives_an_error_or_its_usual_result),
      folder_test(verify_never_blames_a_right_rule),
      folder_test(verify_writes_whole_reports_on_a_wrong_rule),
      folder_test(merge_keeps_the_verdict),
      folder_test(select_chooses_the_same_cases),
      folder_test(suggest_gives_the_same_lines),
      folder_test(schemas_check_finds_no_false_break),
      folder_test(run_writes_a_whole_file_or_none),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
