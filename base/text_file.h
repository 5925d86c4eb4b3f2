/* Reading a user's text file line by line. The file is in the encoding that its byte-order mark
 * names, or else in UTF-8, and its lines end in LF, CRLF or CR. What is read is UTF-8 with no zero
 * byte, and keeps the mark, which counts as white space. */
#ifndef VC_BASE_TEXT_FILE_H
#define VC_BASE_TEXT_FILE_H

#include <vmapcheck/api.h>

/* An endless stream is refused before it fills memory. */
enum { VC_TEXT_FILE_MOST_MIB = 256 };
/* For formats that make a tree of each line, which may take 50 times the memory of its text. */
enum { VC_LINE_MOST_MIB = 16 };

/* All zeros is a file of no lines. */
typedef struct {
  const char *name; /* for messages */
  char *text;
  char *rest;
  int line_number; /* of the line last given, from 1 */
} vc_text_file;

/* Reads all of `path`, which must outlast the file; "-" is standard input. The file is to be freed
 * either way. */
bool vc_text_file_read(vc_text_file *file, const char *path, vc_error *error);
/* The same with another limit, which is a power of two. */
bool vc_text_file_read_up_to(vc_text_file *file, const char *path, int most_mib, vc_error *error);
void vc_text_file_free(vc_text_file *file);

/* The next line that is not blank, without the white space around it, or NULL. It may be edited,
 * and lasts as long as the file. */
char *vc_next_line(vc_text_file *file);

/* How many lines end between `text` and `end`. */
int vc_line_breaks_before(const char *text, const char *end);

/* Holds the line last given to VC_LINE_MOST_MIB. */
bool vc_line_fits(const vc_text_file *file, const char *line, vc_error *error);

/* Of the character at `text`, if it is white space within a line; otherwise 0. */
size_t vc_blank_length(const char *text);

/* Says "NAME:LINE: cause" of the line last given, and returns false. */
bool vc_line_error(const vc_text_file *file, vc_error *error, const char *format, ...)
    VC_PRINTF(3, 4);

#endif
