/* Input beyond each limit of docs/limits.md is refused, by name, with little time and memory. */
#include "base/common.h"
#include "shell.h"
#include "support/folder.h"

/* AddressSanitizer reserves terabytes of address space. Each thread takes some too. */
#if SANITIZED
#define CAPS ""
#else
#define CAPS "export OMP_NUM_THREADS=1; ulimit -v 1048576; ulimit -t 5\n"
#endif

static const char setting[] =
    CAPS "old=$source/tests/compatibility/1.0\n"
         "repeat() { yes -- \"$1\" | head -n \"$2\" | tr -d '\\n'; }\n"
         "deep() { printf %s \"$1\"; repeat [ 99999; }\n"
         "long() { head -c \"$1\" /dev/zero | tr '\\0' a; }\n"
         "npy() { printf '\\223NUMPY\\1\\0\\200\\0%-128s' "
         "\"{'descr': '<f4', 'fortran_order': False, 'shape': ($1)}\"; }\n"
         "opt() { vmapcheck opt -; }\n"
         "run() { vmapcheck run same.vc /dev/stdin; }\n"
         "schemas() { vmapcheck schemas check --existing-schemas -; }\n"
         "allow() { vmapcheck schemas check --existing-schemas \"$old/schemas.txt\" --allow -; }\n"
         "records() { vmapcheck select --config all.json --from \"$1\"; }\n";

static const struct {
  const char *script, *message;
} excesses[] = {
    /* Files and lines. */
    {"yes | opt", "256 MiB or more"},
    {"truncate -s 256M big; vmapcheck merge big", "256 MiB or more"},
    {"truncate -s 2G big; records big", "2048 MiB or more"},
    {"records /dev/zero", "it has a zero byte"},
    {"long 16777217 | records -", "longer than the limit of 16 MiB"},
    {"long 16777217 | vmapcheck merge -", "longer than the limit of 16 MiB"},
    {"long 65537 | schemas", "longer than the limit of 65536 bytes"},
    /* .npy */
    {"npy $(repeat 1, 13) | run", "more than 12 axes"},
    {"npy 1073741824,1073741824 | run", "the limit of 2^56 elements"},
    {"npy 1099511627776, >x.npy; run <x.npy", "it has 0 of the 4398046511104 bytes"},
    {"{ npy 281474976710656,; yes; } | run", "the limit is this machine's memory"},
    {"printf '\\223NUMPY\\2\\0\\0\\0\\0\\177' | run", "the limit is 1048576"},
    {"{ printf '\\223NUMPY\\2\\0\\0\\0\\1\\0'; deep \"{'descr': \"; } | run", "structured dtypes"},
    /* Programs. */
    {"echo \"func f(%x: f32[$(repeat 1, 12)1])\" | opt", "at most 12 axes"},
    {"echo 'func f(%x: f32[1073741824, 1073741824])' | opt", "the limit of 2^56 elements"},
    {"echo func $(long 256) | opt", "at most 255 characters"},
    {"deep 'func f(%x: f32[]) -> f32[] { %y = sum(%x, dim=' | opt", "more than 32 deep"},
    {"deep 'func f() -> f32[1] { %y: f32[1] = const ' | opt", "deeper than the type's rank"},
    {"vmapcheck opt same.vc --passes \"$(deep 'vmap(in_dims=')\"", "more than 32 deep"},
    {"echo \"func f($(seq -s, -f '%%x%g: f32[]' 65)) -> f32[] { return %x1 }\" >wide.vc\n"
     "vmapcheck coverage wide.vc",
     "this command takes up to 64"},
    /* Schemas, allow lists and expectations. */
    {"echo \"a::f($(repeat '(' 999)\" | schemas", "types nest more than 32 deep"},
    {"echo \"a::f(int[] x=$(repeat [ 999)\" | schemas", "lists nest more than 32 deep"},
    {"echo 'a::f(int[1025] x) -> ()' | schemas", "at most 1024"},
    {"echo \"a::f(($(repeat int, 2048)int) x) -> ()\" | schemas", "more than 2048 types"},
    {"seq -f 'a::f.v%g() -> ()' 513 | schemas", "the limit of 512 schemas"},
    {"deep 'allow(' | allow", "more than 32 deep"},
    {"deep 'xfail(' | vmapcheck verify neg --expect -", "more than 32 deep"},
    {"yes \"skip('neg')\" | head -n 100001 | vmapcheck verify neg --expect -",
     "more than 100000 entries"},
    /* JSON. */
    {"deep '{\"a\": ' | vmapcheck select neg --config -", "more than 200 deep"},
    {"deep '{\"a\": ' | records -", "more than 200 deep"},
    {"deep '{\"a\": ' | vmapcheck merge -", "more than 2048 deep"},
    {"deep '{\"a\": ' | vmapcheck suggest -", "more than 2048 deep"},
    {"deep '{\"a\": ' | vmapcheck merge \"$old/results.jsonl\" --html a.html --timings -",
     "more than 2048 deep"},
    /* Case ids and options. */
    {"vmapcheck replay neg/f32/s0/in=0/b=16777217/seed=1", "the limits are 2^24 lanes"},
    {"vmapcheck verify --shard 1/1000001", "from 1 to 1000000"},
    {"vmapcheck verify --jobs 257", "from 1 to 256"},
    {"vmapcheck ops $(repeat '--plugin x ' 65)", "64 times"},
    {"vmapcheck bench neg --threads 1025", "from 1 to 1024"},
    {"vmapcheck bench neg --batch 1073741825", "up to 64 sizes from 1 to 1073741824"},
    {"vmapcheck new $(long 65)", "64"},
};

static void each_excess_is_refused_by_the_name_of_its_limit(void **state) {
  static const char same[] = "func same(%x: f32[]) -> f32[] { return %x }";
  put_file("same.vc", same, strlen(same));
  put_file("all.json", "{}", 2);
  int misses = 0;
  for (int i = 0; i < VC_LENGTH(excesses); i++)
    misses += !cannot_run(setting, excesses[i].script, excesses[i].message);
  assert_int_equal(misses, 0);
}

static void large_matrices_do_without_openblas_where_it_has_no_room(void **state) {
  if (SANITIZED)
    skip();
  static const char square[] = "func square(%x: f32[512, 512]) -> f32[512, 512] {\n"
                               "  %y = matmul(%x, %x)\n  return %y\n}";
  put_file("square.vc", square, strlen(square));
  command *run = run_script("export OMP_NUM_THREADS=1; ulimit -v 250000; ulimit -t 20",
                            "vmapcheck bench square.vc --batch 1 --methods rule --time 0.001");
  assert_status(run, 0);
  assert_non_null(strstr(run->err, "(it is unavailable)"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      folder_test(each_excess_is_refused_by_the_name_of_its_limit),
      folder_test(large_matrices_do_without_openblas_where_it_has_no_room),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
