#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct plan { int n; double *in, *out; };
static int calls, turns;
void mkplan_(struct plan **plan, int *n, double *in, double *out) {
    *plan = malloc(sizeof **plan);
    **plan = (struct plan){*n, in, out};
}
void exec_(struct plan **handle) {
    struct plan *plan = *handle;
    for (int i = 0; i < plan->n; i++) plan->out[i] = plan->in[plan->n - 1 - i];
}
void cnames_(char *names, int *n, long length) { memset(names, 'a' + ++calls % 20, *n * length); }
void cquad_(double (*f)(double *), double *sum) {
    *sum = 0;
    for (double x = 0; x < 5; x++) *sum += f(&x);
}
void cinc_(int *k) { *k += ++calls; }
void cfill_(int *x, int *n) { for (int i = 0; i < *n; i++) x[i] = ++calls; }
int isok_(void) { return 1; }
void cread_(int *k) { if (scanf("%d", k) != 1) exit(9); }
int iw_(void) { return ++turns; }
long iaddr_(void *place) { return (long)place; }
void poke_(int **place) { **place += 10; }
