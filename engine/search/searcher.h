/* One thread's workspace: a model in fixed point, the position it is asked about, and an arena. */
#pragma once

#include "../random.h"
#include "position.h"

/* Heuristic values saturate here, which leaves room in an int32 for a square and for wins. */
#define PF_VALUE_LIMIT ((1 << 23) - 2)

#define PF_ANY_MOVE (-1)
#define PF_OTHER_MOVE (-2)

/* What a sample's key is derived for. */
enum {
    PF_DRAW_LAPSE,
    PF_DRAW_LAPSE_MOVE,
    PF_DRAW_BUDGET,
    PF_DRAW_DROPS,
    PF_DRAW_TREE,
    PF_DRAW_TIME,
    PF_DRAW_HABIT
};

/* What a node's key is derived for, besides its children, whose labels are their squares. */
enum { PF_DRAW_TILES = PF_MAX_SQUARES, PF_DRAW_BRANCHING, PF_DRAW_ROLLOUT };

typedef struct {
    int move; /* PF_OTHER_MOVE if the search stopped once it could not end in the target */
    int depth, iterations;
    int64_t children; /* of all expanded nodes */
    int64_t work;     /* nodes expanded, rollouts included */
} pf_choice;

typedef struct pf_searcher pf_searcher;

/* Searches the current position. With a `target` other than PF_ANY_MOVE, all that counts is whether
 * the move is the target. */
typedef pf_choice pf_search(pf_searcher *searcher, uint64_t key, int target);
pf_search pf_search_portable, pf_search_avx2, pf_search_avx512;

struct pf_searcher {
    const pf_model *model;
    const pf_layout *layout;
    pf_search *search;
    /* From the model and the layout, so that a node finds them in one step. */
    const int16_t *noise;
    uint64_t noise_window, all_squares;
    const int *stop;
    pf_status status; /* once it is not PF_OK, choices mean nothing */
    pf_trace *trace;  /* NULL unless a search is being recorded */

    /* One family of lines of 4, no gravity, no option that `main` lacks, and no gain that could
     * saturate. */
    bool plain;
    _Alignas(64) int32_t center[PF_MAX_SQUARES];
    int32_t bonus[PF_MAX_SQUARES];
    uint64_t bonus_at; /* the bonus counts where just these squares are taken */
    int32_t pruning_threshold, win_value;
    int32_t tile_drop; /* chances are out of 2^30 */
    int32_t *drop;     /* by slot; NULL if nothing is ever dropped */
    /* The searcher's weights and the opponent's: the same tables unless they are scaled apart. */
    pf_weights all[2];
    /* What this search has not dropped, and the first again: kept + (ply & 1) is by side. */
    pf_weights kept[3];
    double log_continue; /* log(1 - stopping_prob) */

    pf_position *root; /* without gains, which depend on the drops */
    int32_t root_value;
    bool black_searches;
    uint64_t position_key;

    bool ruled; /* whether the model has a rule of a lab's own */
    pf_view view;
    _Alignas(64) int32_t
        rule_bonus[PF_MAX_SQUARES]; /* added to the gains of the node being expanded */

    void *tables, *arena_memory;
    char *arena; /* aligned to 64 bytes */
    size_t arena_size;
};

/* Sets `status`. Close the searcher whatever that is. */
void pf_searcher_open(pf_searcher *searcher, const pf_model *model, const int *stop);
void pf_searcher_close(pf_searcher *searcher);
/* Changes to a model of the same layout and options. Set the position afterwards. */
void pf_searcher_set_model(pf_searcher *searcher, const pf_model *model, bool new_weights);
void pf_searcher_set_position(pf_searcher *searcher, pf_batch batch, int64_t row);

/* Makes the arena hold `size` bytes, losing its contents. False if memory runs out. */
bool pf_searcher_reserve(pf_searcher *searcher, size_t size);

/* The iterations that the sample with this key may take. */
int pf_searcher_budget(const pf_searcher *searcher, uint64_t key);

/* The natural logarithm, the same on every platform, unlike libm's. Precondition: x is normal. */
double pf_log(double x);

PF_INLINE bool pf_searcher_halted(pf_searcher *searcher) {
    if (PF_RARELY(pf_stop_requested(searcher->stop)))
        searcher->status = PF_STOPPED;
    return searcher->status != PF_OK;
}

PF_INLINE size_t pf_whole_lines(size_t bytes) { return (bytes + 63) / 64 * 64; }

/* floor(mean) or one more, so that the mean is right. */
PF_INLINE int pf_round_randomly(double mean, uint64_t draw) { return (int)(mean + pf_unit(draw)); }

/* A macro, since it serves numbers and vectors alike. It overwrites `x`. */
#define PF_SCRAMBLE(x, key)                                                                        \
    (x = (x ^ x >> 16) * 0x7feb352du, (x ^ x >> 15 ^ (uint32_t)((key) >> 32)) * 0x846ca68bu >> 2)
#define PF_LANE_STEP 0x9e3779b9u

/* Draw number `index` under `key`, uniform below 2^30, in arithmetic that vectorises. */
PF_INLINE int32_t pf_lane_draw(uint64_t key, uint32_t index) {
    uint32_t x = (uint32_t)key + index * PF_LANE_STEP;
    return (int32_t)PF_SCRAMBLE(x, key);
}
