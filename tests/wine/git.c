// A git.exe that hands its work to the host's Git, so that the tests can make their repositories under Wine.
// Wine can start a Unix program, but can neither wait for it nor pipe to it, so all passes through files.
#include <fcntl.h>
#include <io.h>
#include <process.h>
#include <stdio.h>
#include <string.h>
#include <windows.h>

static char folder[MAX_PATH];

static char *named(const char *name) {
  static char path[2 * MAX_PATH];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  return path;
}

// Writes one word for the shell. A path on drive Z becomes the host's.
static void quote(FILE *script, const char *word) {
  const char *drive = strstr(word, "Z:");
  fputs(" '", script);
  for (const char *at = word; *at; at++) {
    if (at == drive) at++;
    else if (*at == '\'') fputs("'\\''", script);
    else fputc(drive && *at == '\\' ? '/' : *at, script);
  }
  fputc('\'', script);
}

static void copy(FILE *from, FILE *to) {
  _setmode(_fileno(from), _O_BINARY);
  _setmode(_fileno(to), _O_BINARY);
  char bytes[4096];
  for (size_t count; (count = fread(bytes, 1, sizeof bytes, from));) fwrite(bytes, 1, count, to);
  fclose(from);
  fclose(to);
}

int main(int count, char **words, char **variables) {
  char here[MAX_PATH];
  GetCurrentDirectoryA(sizeof here, here);
  snprintf(folder, sizeof folder, "%s/git-%lu-%lu", getenv("TEMP"), GetCurrentProcessId(), GetTickCount());
  CreateDirectoryA(folder, NULL);
  copy(stdin, fopen(named("in"), "wb"));

  FILE *script = fopen(named("run"), "wb");
  fputs("exec <\"$1/in\" >\"$1/out\" 2>\"$1/err\"\ncd", script);
  quote(script, here);
  fputs(" && env -i PATH=/usr/bin:/bin", script);
  for (; *variables; variables++)
    if (!strncmp(*variables, "GIT_", 4) || !strncmp(*variables, "HOME=", 5)) quote(script, *variables);
  fputs(" git", script);
  for (int index = 1; index < count; index++) quote(script, words[index]);
  fputs("\necho $? >\"$1/new\"\nmv \"$1/new\" \"$1/code\"\n", script);
  fclose(script);

  for (char *at = folder; *at; at++)
    if (*at == '\\') *at = '/';
  _spawnl(_P_NOWAIT, "Z:\\bin\\sh", "sh", named("run") + 2, folder + 2, NULL);
  FILE *status;
  for (int waited = 0; !(status = fopen(named("code"), "r")); waited++) {
    if (waited == 12000) return 127;
    Sleep(5);
  }
  int code = 127;
  fscanf(status, "%d", &code);
  copy(fopen(named("out"), "rb"), stdout);
  copy(fopen(named("err"), "rb"), stderr);
  return code;
}
