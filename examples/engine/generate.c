// Generates a kernel at run time, through the C API.
//
//   cc generate.c -lmcemm && ./a.out '{"defaults": {"dtype": "f16"}}'

#include <mcemm-c/Compile.h>

#include <stdio.h>
#include <string.h>

static void report(const McemmDiagnostic *diagnostic, void *stream) {
  fprintf(stream, "line %u: %s\n", diagnostic->line, diagnostic->message.data);
}

int main(int argc, char **argv) {
  if (argc != 2) {
    fputs("usage: generate CONFIG-TEXT\n", stderr);
    return 1;
  }
  McemmStringRef config = {argv[1], strlen(argv[1])};
  McemmOptions defaults = {NULL};
  McemmCompilation kernels =
      mcemmCompileConfig(config, defaults, report, stderr);
  if (mcemmCompilationIsNull(kernels))
    return 1;

  // An engine would pass the source to -[MTLDevice newLibraryWithSource:...].
  fputs(mcemmCompilationGetSource(kernels).data, stdout);
  fputs(mcemmCompilationGetManifest(kernels).data, stdout);
  mcemmCompilationDestroy(kernels);
  return 0;
}
