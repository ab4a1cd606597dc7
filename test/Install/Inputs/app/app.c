#include "gemm.h"

#include <stdio.h>

int main(void) { printf("%s %s\n", gemm_kernels()[0].name, METALLIB); }
