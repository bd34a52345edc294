#include <ISO_Fortran_binding.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void served(CFI_cdesc_t *, CFI_cdesc_t *);

void describe(CFI_cdesc_t *a) {
    printf("%d %d %d %d %zu %d", a->version, a->rank, a->attribute, a->type, a->elem_len, *(int *)a->base_addr);
    for (int i = 0; i < a->rank; i++) printf(" (%td %td %td)", a->dim[i].lower_bound, a->dim[i].extent, a->dim[i].sm);
    puts("");
    fflush(stdout);
}

void spell(CFI_cdesc_t *s) {
    printf("%d %.*s\n", s->type, (int)s->elem_len, (char *)s->base_addr);
    fflush(stdout);
}

void make(CFI_cdesc_t *a, CFI_cdesc_t *text) {
    double *values = a->base_addr = malloc(4 * sizeof(double));
    for (int i = 0; i < 4; i++) values[i] = i + a->attribute;
    a->dim[0] = (CFI_dim_t){0, 2, 8};
    a->dim[1] = (CFI_dim_t){5, 2, 16};
    if (text) {
        text->base_addr = strdup("made");
        text->elem_len = 4;
    }
}

struct weight { float grams; };
struct weight doubled(struct weight w) {
    return (struct weight){2 * w.grams};
}

void call_back(void) {
    int values[] = {1, 2, 3, 4, 5};
    CFI_CDESC_T(1) a = {values, 4, CFI_VERSION, 1, CFI_attribute_other, CFI_type_int, {{0, 3, 8}}};
    CFI_CDESC_T(1) p = {NULL, 4, CFI_VERSION, 1, CFI_attribute_pointer, CFI_type_int};
    served((CFI_cdesc_t *)&a, (CFI_cdesc_t *)&p);
    exit(*(int *)p.base_addr + p.dim[0].lower_bound + 10 * p.dim[0].extent);
}
