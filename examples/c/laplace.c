/* The Laplace mechanism (Dwork, McSherry, Nissim and Smith, TCC 2006).
 *
 * All of epsilon goes to the cells. One record changes one cell by 1, so noise of scale 1/epsilon
 * makes them private.
 */
#define _POSIX_C_SOURCE 200809L
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A request has no spaces, and this program declares no parameter that could shadow a key.
 * So a search for "key": finds its value, and no JSON library is needed. */
static char *value_of(char *request, const char *key) { return strstr(request, key) + strlen(key); }

/* Reads a list of numbers, from its opening bracket. */
static double *read_list(char *text, size_t *count) {
    double *numbers = malloc((strcspn(text, "]") + 1) * sizeof *numbers);
    for (*count = 0; *text != ']' && text[1] != ']';) numbers[(*count)++] = strtod(text + 1, &text);
    return numbers;
}

/* SplitMix64 (Steele, Lea and Flood, OOPSLA 2014), scaled to lie between 0 and 1. */
static double uniform(uint64_t *state) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return (((bits ^ (bits >> 31)) >> 12) + 0.5) / 0x1p52;
}

static double laplace(uint64_t *state, double scale) {
    double first = uniform(state);
    return scale * log(first / uniform(state));
}

int main(void) {
    char *request = NULL;
    size_t capacity = 0, cells, trials;
    puts("{\"protocol\":1}");
    fflush(stdout);
    while (getline(&request, &capacity, stdin) > 0) {
        double epsilon = strtod(value_of(request, "\"epsilon\":"), NULL);
        double *x = read_list(value_of(request, "\"x\":"), &cells);
        double *seeds = read_list(value_of(request, "\"seeds\":"), &trials);
        for (size_t trial = 0; trial < trials; trial++) {
            uint64_t state = (uint64_t)seeds[trial];
            fputs("{\"estimate\":[", stdout);
            for (size_t cell = 0; cell < cells; cell++)
                printf(cell ? ",%.4f" : "%.4f", x[cell] + laplace(&state, 1 / epsilon));
            puts("]}");
            fflush(stdout);
        }
        free(x);
        free(seeds);
    }
    free(request);
    return 0;
}
