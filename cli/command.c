#include "cli/command.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/nearest.h"

enum { HELP_COLUMN = 24, VERSION_OPTION = 256, FIRST_OPTION };

void vc_print_version(void) { puts("vmapcheck " VC_VERSION); }

static void print_option(const vc_option *option) {
  int width = option->letter ? printf("  -%c, ", option->letter) : printf("  ");
  width += printf("--%s %s", option->name, option->value_name ? option->value_name : "");
  if (width >= HELP_COLUMN) {
    putchar('\n');
    width = 0;
  }
  printf("%*s%s\n", HELP_COLUMN - width, "", option->help);
}

static void print_help(const vc_command *command, const vc_option *options, int option_count) {
  printf("Usage: vmapcheck %s [OPTION...] %s\n\n%c%s.\n\nOptions:\n", command->name,
         command->operands, toupper(command->summary[0]), command->summary + 1);
  for (int i = 0; i < option_count; i++)
    print_option(&options[i]);
  print_option(&(vc_option){.name = "help", .help = "show this text", .letter = 'h'});
  print_option(&(vc_option){.name = "version", .help = "show the release"});
  printf("\nExamples:\n%s", command->examples);
}

static void set_option(const vc_option *option, const char *value) {
  char *end;
  errno = 0;
  if (option->integer) {
    int64_t number = *option->integer = strtoll(value, &end, 10);
    if (end == value || *end || errno || number < option->least || number > option->most)
      vc_cannot_run("--%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%s'",
                    option->name, option->least, option->most, value);
  } else if (option->real) {
    double number = *option->real = strtod(value, &end);
    if (*end || number <= 0 || !isfinite(number))
      vc_cannot_run("--%s takes a positive number, not '%s'", option->name, value);
  } else if (option->words) {
    if (option->words->count == VC_MOST_REPEATS)
      vc_cannot_run("--%s can be given at most %d times", option->name, VC_MOST_REPEATS);
    option->words->items[option->words->count++] = value;
  } else if (option->text) {
    *option->text = value;
  } else {
    *option->flag = true;
  }
}

vc_literal vc_list_in(const char *text) {
  char *tuple = vc_lasting_text("(%s,)", text);
  for (char *at = tuple; *at; at++)
    if (*at == '%' && vc_is_word_character(at[1]))
      *at = ' ';
  vc_error error = {0};
  vc_scanner scanner = {.at = tuple, .error = &error, .is_python = true};
  vc_literal list;
  bool is_list = vc_scan_literal(&scanner, vc_lasting_arena(), &list) && !*scanner.at;
  vc_require(error.kind != VC_ERROR_RESOURCE, &error);
  if (!is_list)
    return (vc_literal){0};
  bool has_brackets = list.count == 1 && list.items->kind == VC_LITERAL_LIST && !list.items->key;
  return has_brackets ? *list.items : list;
}

/* What getopt gives for the long form of the option that `code` stands for. */
static int long_code(const vc_option *options, int option_count, int code) {
  for (int i = 0; code && i < option_count; i++)
    if (options[i].letter == code)
      return FIRST_OPTION + i;
  return code;
}

_Noreturn static void reject_option(const vc_invocation *invocation, const vc_option *options,
                                    int option_count) {
  const char *command = invocation->command->name;
  int code = long_code(options, option_count, optopt);
  if (code >= FIRST_OPTION)
    vc_cannot_run("--%s %s", options[code - FIRST_OPTION].name,
                  options[code - FIRST_OPTION].flag ? "takes no value" : "needs a value");
  if (code == 'h' || code == VERSION_OPTION)
    vc_cannot_run("--%s takes no value", code == 'h' ? "help" : "version");
  if (code)
    vc_cannot_run("%s has no option -%c; see `vmapcheck %s --help`", command, code, command);
  const char *word = invocation->arguments[optind - 1];
  vc_nearest nearest = {.wanted = word + strspn(word, "-")};
  vc_nearest_offer(&nearest, "help", "help");
  for (int i = 0; i < option_count; i++)
    vc_nearest_offer(&nearest, options[i].name, options[i].name);
  vc_cannot_run("%s has no option %s; the nearest is --%s", command, word, nearest.names[0]);
}

/* The place of the name, or else of the NULL that ends the list. */
static int place_among(const char *name, const char *const *names) {
  int place = 0;
  while (names[place] && strcmp(names[place], name) != 0)
    place++;
  return place;
}

void vc_takes_only(const vc_invocation *invocation, const char *mode, const char *const *names) {
  for (const char *const *given = invocation->given; *given; given++)
    if (!names[place_among(*given, names)])
      vc_cannot_run("--%s has no effect with %s; leave it out", *given, mode);
}

void vc_parse_options(vc_invocation *invocation, const vc_option *options, int option_count) {
  struct option known[VC_MOST_OPTIONS + 3] = {{"help", no_argument, NULL, 'h'},
                                              {"version", no_argument, NULL, VERSION_OPTION}};
  char letters[2 * VC_MOST_OPTIONS + 2];
  vc_writer short_forms = VC_WRITER(letters);
  vc_put_text(&short_forms, "h");
  for (int i = 0; i < option_count && i < VC_MOST_OPTIONS; i++) {
    if (options[i].letter)
      vc_put(&short_forms, "%c:", options[i].letter);
    known[i + 2] = (struct option){
        options[i].name, options[i].flag ? no_argument : required_argument, NULL, FIRST_OPTION + i};
  }
  opterr = 0;
  for (int found; (found = getopt_long(invocation->argument_count, invocation->arguments, letters,
                                       known, NULL)) != -1;) {
    found = long_code(options, option_count, found);
    if (found == '?')
      reject_option(invocation, options, option_count);
    if (found == 'h')
      print_help(invocation->command, options, option_count);
    if (found == VERSION_OPTION)
      vc_print_version();
    if (found < FIRST_OPTION)
      vc_end(VC_EXIT_OK);
    const vc_option *option = &options[found - FIRST_OPTION];
    set_option(option, optarg);
    invocation->given[place_among(option->name, invocation->given)] = option->name;
  }
  invocation->arguments += optind;
  invocation->argument_count -= optind;
}
